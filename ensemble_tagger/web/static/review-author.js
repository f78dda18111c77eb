// Each tab undoes only its own changes, also after a reload. So it has a name, which no copy of the tab may share.

const newName = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

export let author = sessionStorage.author ?? newName();

// Duplicating a tab copies its storage, so the name is there only while the page is not showing.
addEventListener("pagehide", () => (sessionStorage.author = author));
addEventListener("pageshow", () => sessionStorage.removeItem("author"));

// Two tabs still arrive with one name if the copy was made on another page.
const arrivals = new BroadcastChannel("authors");
arrivals.onmessage = ({ data }) => data === author && (author = newName());
arrivals.postMessage(author);
