// Paper cannot be clicked, so all that folds is opened for printing.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  folded.forEach((each) => (each.open = true));
});
addEventListener("afterprint", () => folded.forEach((each) => (each.open = false)));

const search = document.querySelector("search");
if (search) {
  // Spaces are dropped, so that X'XR finds X'X R.
  const squeezed = (text) => text.toLowerCase().replace(/\s/g, "");
  const links = document.querySelectorAll("nav li");
  const claims = [...document.querySelectorAll("article")].map((article, at) => ({
    article,
    link: links[at],
    text: squeezed(article.parentElement.dataset.words + article.dataset.words),
  }));
  search.hidden = false;
  search.querySelector("input").addEventListener("input", (event) => {
    const words = event.target.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const { article, link, text } of claims) {
      article.hidden = link.hidden = !words.every((word) => text.includes(word));
    }
    for (const group of document.querySelectorAll("section, nav details")) {
      group.hidden = !group.querySelector(":scope > article:not([hidden]), :scope > ul > li:not([hidden])");
      if (group.matches("details")) group.open = words.length > 0 || !document.querySelector("section h2");
    }
    const found = claims.filter(({ article }) => !article.hidden).length;
    search.querySelector("[role=status]").textContent = words.length ? `${found} of ${claims.length} match` : "";
  });
}
