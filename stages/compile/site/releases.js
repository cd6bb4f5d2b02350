// A package's history, which loads a stretch of releases at a time.
/* global load, hashed, element, badge, plural, serverAddress, expandable, linkedExpandable, muted, bullets, changeBadges, changeGroups */
/* exported pieceOf, stretchOf, releaseList */

const RELEASES_SHOWN = 10;

/**
 * The package's own piece for 0, else that stretch of its releases.
 * @param {string} purl
 * @param {number} number
 */
function pieceOf(purl, number) {
  const name = hashed(purl);
  return `servers/${name.slice(-2)}/${name}${number ? `-${number}` : ""}`;
}

/**
 * The piece that has a release, if the package has it.
 * @param {Server} server
 * @param {string} version
 * @returns {Promise<Stretch>}
 */
function stretchOf({ purl, latest, history }, version) {
  const number = version === latest ? 0 : 1 + history.findIndex((it) => it.includes(version));
  return load(pieceOf(purl, number));
}

/** @param {Release} release */
function outcomeOf({ changes, notCompared, caveats, previous }) {
  const since = previous === null ? "" : ` since ${previous}`;
  if (changes.length) return plural(changes.length, "change") + since;
  if (previous === null) return "nothing earlier to compare with";
  return `${notCompared.length + caveats.length ? "no known changes" : "no changes"}${since}`;
}

/**
 * @param {ServerPage} page
 * @param {Release} release
 */
function releaseCard(page, release) {
  const { version, date, withdrawal, changes, risks } = release;
  const facts = [date?.slice(0, 10), outcomeOf(release)].filter(Boolean).join(" · ");
  const summary = [
    element("strong", {}, version),
    element("span", { className: "muted" }, ` ${facts}`),
    version === page.server.latest && badge("latest"),
    ...changeBadges(changes),
    withdrawal && badge("withdrawn"),
    !!risks.advisories?.length && badge("high", "advisory"),
  ];
  const href = serverAddress(page.server.purl, { version });
  const doubts = [...release.notCompared, ...release.caveats].map((note) => [note]);
  return linkedExpandable(page, "release", version, summary, () => [
    !!withdrawal?.reason && element("p", {}, `Withdrawn: ${withdrawal.reason}`),
    ...changeGroups(page, release),
    doubts.length > 0 &&
      expandable("group", ["What could not be compared"], () => [bullets(doubts)]),
    element("p", {}, element("a", { href }, `The page of ${version}`)),
  ]);
}

/**
 * The newest releases, down to the one that the address names, and a button for more.
 * @param {ServerPage} page
 * @returns {Promise<Child[]>}
 */
async function releaseList(page) {
  const { server, state } = page;
  const versions = server.history.length ? server.history.flat() : [server.latest];
  const list = element("div", {});
  const note = element("div", { role: "status" });
  const more = element("button", {}, "Show older releases");
  /** @param {string} version */
  const cardOf = async (version) => {
    const { releases } = await stretchOf(server, version);
    return releases.filter((it) => it.version === version).map((it) => releaseCard(page, it));
  };
  let shown = 0;
  /** @param {number} end */
  const showUpTo = async (end) => {
    more.disabled = true;
    const outcomes = await Promise.allSettled(versions.slice(shown, end).map(cardOf));
    list.append(...outcomes.flatMap((it) => (it.status === "fulfilled" ? it.value : [])));
    if (outcomes.some((it) => it.status === "rejected"))
      note.replaceChildren(muted("Some releases are not on this site. The dataset has them all."));
    shown = end;
    more.disabled = false;
    more.hidden = shown >= versions.length;
  };
  more.onclick = () => showUpTo(shown + RELEASES_SHOWN);
  await showUpTo(Math.max(RELEASES_SHOWN, versions.indexOf(state.get("release") ?? "") + 1));
  return [list, note, more];
}
