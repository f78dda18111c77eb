"""Taking words apart by a language's stems and affixes."""
