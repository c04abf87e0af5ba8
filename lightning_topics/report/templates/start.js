// Links to topics, and the first drawing of each section that the page has.

function topicIn(hash) {
  const number = Number(/^#topic-(\d+)$/.exec(hash)?.[1]);
  return topics.has(number) ? number : undefined;
}

function goToTopic(number) {
  showTopic(number);
  byId("topic").scrollIntoView();
  byId("topic-name").focus({ preventScroll: true });
}

function openTopic(number) {
  if (topicIn(location.hash) !== number) history.pushState(null, "", `#topic-${number}`);
  goToTopic(number);
}

addEventListener("click", (event) => {
  const number = topicIn(event.target.closest("a")?.hash);
  if (number === undefined || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  openTopic(number);
});
addEventListener("hashchange", () => topicIn(location.hash) !== undefined && goToTopic(topicIn(location.hash)));

startFigures();
startSearch();
startTopic();
showTopic(tables.topics[0].topic);
if (byId("themes")) startThemes();
if (byId("effects")) await (byId("term-choice").onchange = showTerm)();
if (byId("trends")) await startTrends();
if (topicIn(location.hash) !== undefined) goToTopic(topicIn(location.hash));
if (byId("query").value) search(byId("query").value);
document.body.dataset.ready = "true";
