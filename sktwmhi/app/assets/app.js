// What every screen shares: saving to the project's folder, and watching long work.
const POLL = 1500, POLL_BUSY = 300; // milliseconds
const GONE = "The app has stopped. Start it again, and open the address that it prints.";
const WORK = {
  find: { title: "Finding the repetitions", page: "review" },
  report: { title: "Making the report", page: "report" },
  map: { title: "Finding the groups", page: "groups" },
  try: { title: "Judging the new clips", page: "try" },
  convert: { title: "Saving the table as UTF-8", page: "videos" },
};

/** The form in which two spellings of a name are equal. */
const folded = text => text.normalize("NFKC").trim().replace(/\s+/g, " ").toLowerCase();
const newId = () => crypto.getRandomValues(new Uint32Array(2)).reduce((id, part) => id + part.toString(36), "r");

/** Shows a stored value in a field, unless someone is typing there. */
function showValue(field, value) {
  if (field !== document.activeElement || !document.hasFocus()) field.value = value;
}

/** Follows a press of mouse, pen or finger. It is a tap until it has gone further than one slips. */
function followPointer(element, press, { drag, drop, tap, end }) {
  let isDragging = false;
  const listeners = new AbortController(), slip = press.pointerType === "mouse" ? 10 : 16; // pixels
  const on = (type, action) => element.addEventListener(type, event => {
    if (event.pointerId === press.pointerId) action(event);
  }, { signal: listeners.signal });
  element.setPointerCapture(press.pointerId);
  on("pointermove", event => {
    isDragging ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > slip;
    if (isDragging) drag?.(event);
  });
  for (const type of ["pointerup", "pointercancel"]) {
    on(type, event => {
      listeners.abort();
      if (isDragging) drop?.(type === "pointerup" ? event : null);
      else if (type === "pointerup") tap?.(press);
      end?.();
    });
  }
}

/** Returns a message with its files named from the project's folder. */
const plainly = text => text.replaceAll(data.folder, "").replace(/(?<![\w-])(videos|new-clips)\//g, "");

function say(text, box = $("message")) {
  box.hidden = !text;
  if (box.firstChild.textContent !== plainly(text ?? "")) box.firstChild.textContent = plainly(text ?? "");
}
$("message").lastChild.onclick = () => say("");

async function request(address, options) {
  const response = await fetch(address, options).catch(() => undefined);
  if (!response || response.status === 403) throw new Error(GONE);
  if (response.ok) return response;
  throw new Error(plainly((await response.json().catch(() => ({}))).fault ?? "Something went wrong. The terminal has the details."));
}

const post = async (address, body = {}) => (await request(address, { method: "POST", body: JSON.stringify(body) })).json();
const addressOf = (what, video, { stamp = "" }, more) => `${data.scope}/${what}?${new URLSearchParams({ video, stamp, ...more })}`;

function showSaving() {
  const { outbox, answer: { fault } = {} } = store, state = !outbox.length ? "" : fault ? "failing" : "waiting";
  const text = { "": "✓ Saved", waiting: "Saving…", failing: "Not saved" }[state];
  if ($("sync").textContent !== text) Object.assign($("sync"), { className: state, textContent: text });
  const kept = store.isVolatile ? " Keep this tab open: your changes will be saved as soon as they can be."
    : " This browser keeps your changes, and saves them as soon as it can.";
  say(fault && fault + (outbox.length ? kept : ""), $("fault"));
}

function showResults(results) {
  for (const box of document.querySelectorAll("[data-result]")) say(results[box.dataset.result]?.warning, box);
}

/** Shows what the server has said, besides the records. Returns whether the page is being left. */
function hear(answer) {
  for (const part of "model" in answer ? document.querySelectorAll(".offer, .lacking") : []) part.hidden = part.matches(".offer") !== answer.model;
  if (answer.refusal) say(answer.refusal);
  if (watchJob(answer.job)) return true;
  if (answer.results) showResults(answer.results);
  const isOther = result => answer.results && answer.results[result]?.stamp !== data.results[result]?.stamp;
  const isOtherMap = data.scope.startsWith("map") && "revision" in answer && answer.revision !== (data.revision ?? null);
  const isReplaced = isOtherMap || { report: ["report"], try: ["report", "map"] }[here]?.some(isOther);
  if (isReplaced && answer.job?.state !== "running" && $("upload")?.hidden !== false) reload();
  return isOtherMap;
}

/** Shows the page anew from its top, where the notes and warnings are. */
function reload() {
  history.scrollRestoration = "manual";
  scrollTo(0, 0);
  location.reload();
}

const here = location.pathname.split("/").pop() || "videos", store = new Store();
let watched = data.job?.state === "running" ? data.job.id : undefined, started, isStarting = false;

async function start(kind, options) {
  if (isStarting || watched) return; // as at a double click
  isStarting = true;
  say("");
  try {
    await store.sync(); // the work must see every edit
    if (store.outbox.length) await store.sync();
    if (store.outbox.length) return;
    const job = await post(`start/${kind}`, options);
    await store.running; // its answer is from before the start
    watched = started = job.id;
    drawJob(job);
    store.sync();
  } catch (error) {
    say(error.message);
  } finally {
    isStarting = false;
  }
}

function drawJob(job) {
  const isRunning = job?.state === "running";
  $("job").hidden = !isRunning;
  for (const button of document.querySelectorAll(".starts")) button.disabled = isRunning;
  if ($("mapped")) $("mapped").inert = isRunning && job.kind === "map";
  if (!isRunning) return;
  const title = job.stopping ? "Stopping…" : `${WORK[job.kind].title}…`;
  if ($("job-title").textContent !== title) $("job-title").textContent = title;
  $("cancel").disabled = job.stopping;
  const stages = job.stages.length ? job.stages : [{ title: "Working" }];
  $("stages").replaceChildren(...stages.map(({ title, done, total }) => make("div", { className: "bar note" },
    make("span", { className: "one-line" }, total ? `${title}: ${Math.min(done, total)} of ${total}` : title),
    make("progress", { ariaLabel: title, ...total && { max: total, value: done } }))));
}

/** Shows the work, and when it ends, its result. Returns whether the page is being left. */
function watchJob(job) {
  drawJob(job);
  if (job?.state === "running") watched = job.id;
  if (job === undefined) return false; // the app has stopped, or will answer later
  if (!job || job.id !== watched || job.state === "running") return false;
  const { page } = WORK[job.kind];
  watched = undefined;
  if (job.state === "failed") say(job.fault);
  if (job.state !== "done") return false;
  if (page === here && page !== "review") reload();
  else if (job.id === started) location.assign(page);
  else drawNotes(job, true);
  return job.id === started || (page === here && page !== "review");
}

function drawNotes(job, isElsewhere) {
  const { title, page } = WORK[job.kind], isLater = isElsewhere && page !== here;
  const notes = job.fault ? [`${title} failed. ${job.fault}`] : job.notes;
  if (isLater) {
    say(`${title} is done. `);
    $("message").firstChild.append(make("a", { href: page }, "See the result"));
  } else if (page === here && notes.length && sessionStorage.getItem("seen") !== job.id) {
    $("notes").hidden = false;
    $("notes").firstChild.replaceChildren(...notes.map(note => make("li", {}, plainly(note))));
    $("notes").lastChild.onclick = () => {
      sessionStorage.setItem("seen", job.id);
      $("notes").hidden = true;
    };
  }
}

if ($("without-model")) {
  const notice = $("without-model"), { button } = notice.dataset;
  const search = () => data.scope === "new" ? start("try", { model: $("model")?.value || null }) : start("find");
  notice.querySelector("button").onclick = () => button ? $(button).click() : search();
  if (!button) store.watch(() => { notice.hidden = !store.all("video").some(video => video.pixels === "no model" && !video.left_out); });
}
$("cancel").onclick = () => post("cancel").then(() => store.sync(), error => say(error.message));
document.addEventListener("visibilitychange", () => document.hidden || store.sync());
// The next screen is made from the files, so it waits for the edits to reach them.
document.addEventListener("click", async event => {
  const link = event.target.closest("a[href]:not([target])");
  if (!link || !store.outbox.length || store.answer?.fault || event.ctrlKey || event.metaKey || !event.isTrusted) return;
  event.preventDefault();
  await store.sync();
  link.click();
});
drawJob(data.job);
if (["done", "failed"].includes(data.job?.state)) drawNotes(data.job);
showResults(data.results ?? {});
store.sync();
