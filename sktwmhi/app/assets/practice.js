// The camera of a practice: its frames go to the app on this computer, and answers come back.
const SIDE = 1280, RATE = 30, BACKLOG = 1, RETRY = 1500; // pixels, frames a second, seconds, milliseconds
const CAMERA_FAULTS = {
  NotAllowedError: "The camera was refused. Allow it beside the browser's address, and in the computer's privacy settings, and start again.",
  NotFoundError: "No camera was found. Plug one in, and start again.",
  NotReadableError: "The camera cannot be read. Close any other program that uses it, and start again.",
};
const canvas = make("canvas"), pause = milliseconds => new Promise(done => setTimeout(done, milliseconds));
let practice; // the one that is running

function showState(text, isWarning = false) {
  if ($("state").textContent !== text) Object.assign($("state"), { textContent: text, className: isWarning ? "warning" : "" });
}

function showKept(count) {
  const isRecording = Boolean(practice) && $("keep").checked, kept = count ? [make("a", { href: "videos" }, `${counted(count, "attempt")} kept`), "."] : [];
  const text = isRecording ? "Recording the attempts. " : count ? "" : "Nothing is recorded.";
  if ($("kept").dataset.shown === text + count) return;
  Object.assign($("kept"), { className: `grow${isRecording ? " recording" : ""}` }).replaceChildren(text, ...kept);
  $("kept").dataset.shown = text + count;
}

/** Any voice but one of this computer's own would send the words to its maker. */
const ownVoice = () => {
  const voices = window.speechSynthesis?.getVoices().filter(voice => voice.localService) ?? [];
  return voices.find(voice => voice.default) ?? voices.find(voice => voice.lang.startsWith(navigator.language.slice(0, 2))) ?? voices[0];
};

function speak(text) {
  if (!$("speak").checked) return;
  if (!ownVoice()) return say("This browser has no voice of its own, so the answers can't be said.");
  speechSynthesis.cancel(); // an answer that waits its turn would be taken for the next one's
  speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(text), { voice: ownVoice() }));
}

async function openCamera(own) {
  // A browser would crop an upright picture to the size that is asked for, and cut the athlete off.
  const video = { width: SIDE, height: 720, resizeMode: "none", frameRate: RATE, deviceId: $("camera").value && own.isChosen ? { exact: $("camera").value } : undefined };
  const stream = await navigator.mediaDevices.getUserMedia({ video });
  closeCamera(own);
  own.stream = stream;
  if (practice !== own) return closeCamera(own);
  const [track] = stream.getVideoTracks();
  track.onended = () => awaitCamera(own);
  $("view").srcObject = stream;
  $("view").play().catch(() => {}); // it is interrupted if the practice stops at once
  const cameras = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "videoinput");
  $("camera").replaceChildren(...cameras.map(({ label, deviceId }) => new Option(label, deviceId, false, deviceId === track.getSettings().deviceId)));
  $("camera").parentNode.hidden = cameras.length < 2;
}

const closeCamera = own => own.stream?.getTracks().forEach(track => track.stop());

/** Waits for the same camera, since another one would watch somewhere else. */
async function awaitCamera(own) {
  own.isLost = own.isChosen = true;
  while (practice === own && own.isLost) {
    showState("The camera is unplugged", true);
    await pause(RETRY);
    if (practice === own) await openCamera(own).then(() => { own.isLost = false; }, () => {});
  }
}

/** Queues the frame that is showing, unless the last few are still being compressed. */
function capture(now, { captureTime = now }) {
  $("view").requestVideoFrameCallback(capture);
  const own = practice, { videoWidth, videoHeight } = $("view"), time = (captureTime - own?.began) / 1000;
  if (!own?.id || !videoWidth || own.compressing > 2 || time - own.last < 0.75 / RATE) return;
  const scale = Math.min(1, SIDE / Math.max(videoWidth, videoHeight)), width = Math.round(scale * videoWidth), height = Math.round(scale * videoHeight);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d", { alpha: false }).drawImage($("view"), 0, 0, width, height);
  own.compressing++;
  const picture = new Promise(done => canvas.toBlob(done, "image/jpeg", 0.9)).finally(() => own.compressing--);
  own.waiting = [...own.waiting.filter(frame => time - frame.time <= BACKLOG), { time: own.last = time, picture }];
  own.wake?.();
}

async function packed({ time, picture }) {
  const header = new DataView(new ArrayBuffer(12)), blob = await picture;
  header.setFloat64(0, time, true);
  header.setUint32(8, blob?.size, true);
  return blob ? [header, blob] : [];
}

/** Nobody is near to close a message, so a note stays beside the answer, until the next one. */
function hearNews({ notes, n_kept, answers, is_slow }) {
  if (notes.length || answers?.length) say(notes.at(-1), $("news"));
  $("slow").hidden = !is_slow;
  showKept(n_kept);
}

/** Sends whatever has piled up while the last request was answered, so that none waits for another. */
async function sendFrames(own) {
  while (practice === own) {
    if (!own.waiting.length) await new Promise(done => { own.wake = done; });
    const body = await new Blob((await Promise.all(own.waiting.splice(0).map(packed))).flat()).arrayBuffer();
    if (practice !== own) return;
    const news = await (await request(`practice/frames?id=${own.id}${$("keep").checked ? "&keep=yes" : ""}`, { method: "POST", body })).json();
    if (practice !== own) return;
    hearNews(news);
    if (news.answers.length) {
      setDay([...day, ...news.answers]);
      $("label").animate({ background: [colourOf(day.at(-1).text), "transparent"] }, 700); // or the same answer twice would look like none
      speak([day.at(-1).text, day.at(-1).advice].filter(Boolean).join(". "));
    }
    if (!own.isLost) showState(!news.in_view ? "The athlete is out of view" : day.length ? `Repetition ${day.length}` : "Ready", !news.in_view);
  }
}

function showRunning() {
  $("toggle").textContent = practice ? "Stop" : "Start the camera";
  $("judge").disabled = $("follow").disabled = Boolean(practice);
  showState(practice ? "Starting…" : "The camera is off");
}

function stopPractice() {
  const own = practice;
  practice = undefined;
  closeCamera(own);
  own.wake?.();
  own.awake?.then(lock => lock?.release());
  $("view").srcObject = null;
  showRunning();
  if (own.id) post(`practice/stop?id=${own.id}`).then(hearNews, () => showKept(0));
}

async function runPractice() {
  const own = practice = { waiting: [], compressing: 0, last: -Infinity, began: performance.now(), isChosen: !$("camera").parentNode.hidden };
  say("", $("trouble"));
  showRunning();
  try {
    await openCamera(own);
    if (practice !== own) return;
    const { id, doubts } = await post("practice/start", { judge: $("judge").value, follow: $("follow").value || null });
    own.id = id;
    own.awake = practice === own ? navigator.wakeLock?.request("screen").catch(() => {}) : undefined;
    say(doubts.map(doubt => doubt[0].toUpperCase() + doubt.slice(1)).join("\n"), $("doubts"));
    await sendFrames(own);
  } catch (error) {
    if (practice !== own) return;
    stopPractice();
    say(CAMERA_FAULTS[error.name] ?? (error.message || CAMERA_FAULTS.NotFoundError), $("trouble"));
  }
}

$("toggle").onclick = () => practice ? stopPractice() : runPractice();
$("judge").onchange = loadDay;
$("speak").onchange = () => speak("Ready");
$("camera").onchange = () => practice && openCamera(Object.assign(practice, { isChosen: true })).catch(error => say(CAMERA_FAULTS[error.name] ?? error.message));
$("full").onclick = () => document.fullscreenElement ? document.exitFullscreen() : $("stage").requestFullscreen();
$("full").hidden = !document.fullscreenEnabled;
document.onfullscreenchange = () => { $("full").textContent = document.fullscreenElement ? "Leave full screen" : "Full screen"; };
$("keep").checked = false; // a browser would remember it from the last visit
$("view").requestVideoFrameCallback(capture);
ownVoice(); // a browser lists its voices only some time after it is first asked
