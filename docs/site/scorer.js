// Sphinx's own weights, and a bonus for each searched word that a page's title holds.
var Scorer = {
  score: ([, title, anchor, , score]) => {
    const words = (new URLSearchParams(location.search).get("q") ?? "").toLowerCase().split(/\s+/);
    const named = anchor ? [] : words.filter((word) => word && title.toLowerCase().includes(word));
    return score + 20 * named.length;
  },
  objNameMatch: 11,
  objPartialMatch: 6,
  objPrio: { 0: 15, 1: 5, 2: -5 },
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
};
