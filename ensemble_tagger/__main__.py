from ensemble_tagger.cli.main import main

main()
