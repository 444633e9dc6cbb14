// One viewer's round. The server sends one clip at a time, cut at its stop.
const READY = 1000; // milliseconds before each clip, so that the time it takes to cut says nothing
const film = $("film"), guesses = [...$("guesses").children];

/** Shows these parts alone, and some words in place of the film. */
function show(words, ...parts) {
  Object.assign($("words"), { textContent: words, hidden: !words });
  for (const id of ["film", "guesses", "verdict", "marking", "cue"]) $(id).hidden = !parts.includes(id);
  $("actions").replaceChildren();
}

/** Offers buttons, and returns the number of the one that is pressed. */
const choice = (...texts) => new Promise(resolve => {
  $("actions").replaceChildren(...texts.map((text, index) => make("button", { className: index ? "" : "primary", onclick: () => resolve(index) }, text)));
  ($("marking").hidden ? $("actions").firstChild : $("moment")).focus({ preventScroll: true });
});

/** Asks the server about the present trial until it answers, so that no guess is lost. */
async function ask(action, body = {}) {
  for (;;) {
    const response = await fetch(`${data.number}/${action}`, { method: "POST", body: JSON.stringify(body) }).catch(() => undefined);
    if (response?.ok) return response;
    show((await response?.json().catch(() => undefined))?.fault ?? "The app does not answer. Your earlier answers are saved.");
    await choice("Try again");
    show("…");
  }
}

async function load(response) {
  URL.revokeObjectURL(film.src);
  film.src = URL.createObjectURL(await response.blob());
  await new Promise((resolve, reject) => Object.assign(film, { oncanplaythrough: resolve, onerror: reject }));
}

async function mark(frames) {
  show("", "film", "marking");
  Object.assign($("moment"), { max: frames }).value = frames;
  ($("moment").oninput = () => { film.currentTime = data.hold + ($("moment").valueAsNumber + 0.5) / data.rate; })();
  if (await choice("This moment", "I can't say") === 0) await ask("mark", { back: frames - $("moment").valueAsNumber });
}

async function teach(guess, { label, cue }) {
  $("verdict").textContent = guess === label ? `✓ Yes, it was “${label}”` : `✗ No, it was “${label}”`;
  $("verdict").style.color = guess === label ? "var(--green)" : "var(--red)";
  $("cue").textContent = cue.join("\n");
  const parts = ["verdict", cue.length && "cue"];
  show("Here is how it went on.", ...parts);
  await load(await ask("outcome"));
  show("", "film", ...parts);
  Object.assign(film, { loop: true }).play().catch(() => {});
  while (await choice("Next", film.playbackRate < 1 ? "Real speed" : "Slowly")) film.playbackRate = film.playbackRate < 1 ? 1 : 0.25;
  film.loop = false;
  film.pause();
}

async function trial() {
  $("count").textContent = `${data.number + 1} of ${data.count}`;
  for (const button of guesses) button.disabled = true;
  show("Get ready…", "guesses");
  const [response] = await Promise.all([ask("film"), new Promise(resolve => setTimeout(resolve, READY))]);
  if (response.status === 204) {
    show("This clip cannot be read, so it is left out.");
    return choice("Next");
  }
  await load(response);
  if (document.hidden) await new Promise(resolve => document.addEventListener("visibilitychange", resolve, { once: true }));
  show("", "film", "guesses");
  await Promise.all([film.play(), new Promise(resolve => { film.onended = resolve; })]);
  show("What was the outcome?", "guesses");
  const guess = await new Promise(resolve => guesses.forEach((button, index) => Object.assign(button, { disabled: false, onclick: () => resolve(data.labels[index]) })));
  for (const button of guesses) button.disabled = true;
  const told = await (await ask("answer", { guess })).json();
  if (data.training) await teach(guess, told);
  else if (told.frames) await mark(told.frames);
}

async function run() {
  if (data.number < data.count) {
    const feedback = data.training ? "Then you will see how it went on." : "You will not be told whether you were right.";
    show(`You will see ${counted(data.count - data.number, "clip")}, with no replay. When one goes black, choose its outcome, and guess if you must. ${feedback}`);
    await choice("Begin");
  }
  for (; data.number < data.count; data.number++) await trial();
  show(`That was the last clip, and your answers are saved.${data.training ? " Take the test to see what you have learned." : ""}`);
  await choice(data.training ? "Finish" : "See the results");
  location.assign("../../viewers");
}

document.addEventListener("keydown", event => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Enter" && event.target === $("moment")) $("actions").firstChild.click();
  else guesses[event.key - 1]?.click();
});
run().catch(() => show("The browser could not play this clip. Reload the page to go on from here."));
