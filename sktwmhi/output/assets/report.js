// Each slider steps its typical clips through time, together with the cursor on its curve.
for (const player of document.querySelectorAll("[data-player]")) {
  const { films, overlay, times, sides } = JSON.parse(player.querySelector("script").textContent);
  const slider = player.querySelector("input");
  const pictures = player.querySelectorAll(".films img, .overlay img");
  const cursor = player.querySelector(".cursor");

  const show = () => {
    const step = slider.valueAsNumber;
    [...films, overlay].forEach((film, index) => { pictures[index].src = film.frames[film.frame_at[step]]; });
    player.querySelector("output").textContent = times[step];
    slider.setAttribute("aria-valuetext", times[step]);
    if (cursor) cursor.style.left = `${100 * (sides[0] + (sides[1] - sides[0]) * step / slider.max)}%`;
  };
  const button = player.querySelector(".play");
  let timer;
  const play = isOn => {
    clearInterval(timer);
    button.textContent = isOn ? "Pause" : "Play";
    timer = isOn && setInterval(() => show(slider.value = (slider.valueAsNumber + 1) % times.length), 70);
  };
  button.addEventListener("click", () => play(!timer));
  slider.addEventListener("input", () => show(play(false)));
  show();
}

// In a notebook's frame, a link to a part of the page would load the notebook's own address.
for (const link of document.querySelectorAll('a[href^="#"]')) {
  link.addEventListener("click", (event) => {
    if (window.parent === window) return;
    event.preventDefault();
    document.querySelector(link.getAttribute("href")).scrollIntoView();
  });
}
