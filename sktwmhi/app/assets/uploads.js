/** Takes videos that are dropped or chosen, one at a time, and then calls `onDone`. */
function acceptUploads(onDone) {
  const waiting = [], faults = [];
  let sending, nDone = 0, fps;
  const endsIn = (suffixes, name) => suffixes.some(suffix => name.toLowerCase().endsWith(suffix));

  const send = ([name, file], more) => new Promise((done, fail) => {
    if (file.size > data.limit) throw new Error(`${name}: a video may hold at most ${data.limit / 1e9} GB.`);
    sending = new XMLHttpRequest(); // it streams from the disk, and unlike fetch it tells its progress
    sending.open("PUT", addressOf("upload", name, {}, more));
    sending.responseType = "json";
    sending.upload.onprogress = ({ loaded, total }) => { $("upload").children[1].value = loaded / total; };
    sending.onload = () => sending.status === 200 ? done(nDone++) : fail(new Error(sending.response?.fault ?? GONE, { cause: sending.response?.parameter }));
    sending.onerror = () => fail(new Error(`${name}: it could not be copied. Is the app still running, and has the disk room?`));
    sending.onabort = done;
    sending.send(file);
  });

  async function add(files) {
    // A folder holds other things too, and only a file that was chosen itself deserves a word.
    const wanted = files.some(([name]) => endsIn(data.suffixes, name)) ? data.suffixes : data.joint_suffixes;
    const videos = files.filter(([name]) => !name.includes("/") || (endsIn(wanted, name) && !/\/(\.|__MACOSX)/.test(name)));
    say(files.length && !videos.length ? "That folder holds no videos." : "");
    waiting.push(...videos.sort(([a], [b]) => byName(a, b)));
    if (!$("upload").hidden) return;
    $("upload").hidden = false;
    while (waiting.length) {
      const next = waiting.shift();
      $("upload-name").textContent = `Copying ${next[0]}${waiting.length ? `, and ${waiting.length} more` : ""}`;
      await send(next).catch(error => {
        if (error.cause !== "fps") throw error;
        fps ??= prompt(`${next[0]} has no times. How many frames a second do such files hold?`) ?? "";
        if (!fps) throw new Error(`${next[0]}: it has no times, so its frames a second are needed.`);
        return send(next, { fps: fps.replace(",", ".") });
      }).catch(error => faults.push(error.message));
    }
    $("upload").hidden = true;
    await store.sync();
    const text = faults.splice(0).join("\n");
    if (nDone && onDone) {
      sessionStorage.setItem("refused", text); // the answers come on a new page
      await onDone();
    }
    if (text) say(text);
    [nDone, fps] = [0, undefined];
  }

  async function filesUnder(entry) {
    if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))]];
    const reader = entry.createReader(), files = [];
    for (let entries; (entries = await new Promise((done, fail) => reader.readEntries(done, fail))).length;) {
      for (const inner of entries) files.push(...await filesUnder(inner));
    }
    return files;
  }

  say(sessionStorage.getItem("refused"));
  sessionStorage.removeItem("refused");
  for (const id of ["files", "folder"]) {
    $(`choose-${id}`).onclick = () => $(id).click();
    $(id).onchange = () => {
      add([...$(id).files].map(file => [file.webkitRelativePath || file.name, file]));
      $(id).value = "";
    };
  }
  $("files").accept = ["video/*", ...data.suffixes, ...data.joint_suffixes].join(",");
  $("upload").lastChild.onclick = () => {
    waiting.length = 0;
    sending?.abort();
  };
  addEventListener("dragover", event => {
    event.preventDefault();
    $("drop").classList.add("over");
  });
  addEventListener("dragleave", () => $("drop").classList.remove("over"));
  addEventListener("drop", async event => {
    event.preventDefault();
    $("drop").classList.remove("over");
    const items = [...event.dataTransfer.items].filter(item => item.kind === "file").map(item => [item.webkitGetAsEntry(), item.getAsFile()]);
    add((await Promise.all(items.map(([entry, file]) => entry ? filesUnder(entry) : [[file.name, file]]))).flat());
  });
  addEventListener("beforeunload", event => { if (!$("upload").hidden) event.preventDefault(); });
}
