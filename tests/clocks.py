"""Films that show their frames' numbers, with the clocks that cameras and editors give them."""

from fractions import Fraction

import av
import numpy as np

from sktwmhi.video.sound import SOUND_RATE, iter_sound

OPTIONS = {
    "libx264": {"x264-params": "scenecut=0:b-adapt=0"},
    "libx265": {"x265-params": "log-level=none:pools=none:scenecut=0"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "b": "1M"},
}


def picture(number, size=(160, 96)):
    """Return a still texture with a bright patch for each bit of `number`."""
    frame = np.random.default_rng(0).integers(90, 130, size[::-1], np.uint8)
    for bit in range(min(9, size[0] // 16)):
        frame[4:28, 16 * bit : 16 * bit + 16] = 230 if number >> bit & 1 else 20
    return frame


def numbers(frames):
    """Return the number that each frame shows."""
    bits = range(min(9, frames[0].shape[1] // 16))
    return [
        sum(int(frame[8:24, 16 * b + 4 : 16 * b + 12].mean() > 128) << b for b in bits)
        for frame in frames
    ]


def film(path, shown=range(60), rate=30, codec="libx264", pts=None, clicks=(), **settings):
    """Write the numbers or pictures `shown`. Each of `clicks` is a track: a time, or silent."""
    with av.open(str(path), "w", container_options=settings.get("muxer", {})) as container:
        container.metadata.update(settings.get("tags", {}))
        options = {"g": "12", **OPTIONS.get(codec, {"b": "2M"}), **settings.get("options", {})}
        width, height = size = settings.get("size", (160, 96))
        stream = container.add_stream(codec, rate, options, width=width, height=height)
        stream.codec_context.pix_fmt = settings.get("pixels", "yuv420p")
        sound_codec = "mp2" if path.suffix in (".ts", ".mts", ".mpg") else "aac"
        tracks = [container.add_stream(sound_codec, rate=48000, layout="mono") for _ in clicks]
        for track, click in zip(tracks, clicks, strict=True):
            track.disposition = av.stream.Disposition.default if click else 0
        pts = np.arange(len(shown)) if pts is None else pts
        packets = []
        for number, stamp in zip(shown, pts, strict=True):
            grey = number if np.ndim(number) else picture(number, size)
            alpha = np.random.default_rng(stamp).integers(0, 256, grey.shape, np.uint8)
            frame = av.VideoFrame.from_ndarray(np.dstack([grey, grey, grey, alpha]), "rgba")
            frame.pts = int(stamp)
            packets += stream.encode(frame)
        packets += stream.encode()
        for track, click in zip(tracks, clicks, strict=True):
            start = settings.get("sound_start", 0)
            samples = np.zeros((1, round(((pts[-1] + 1) / rate - start) * 48000)), np.float32)
            if click:
                samples[0, round((click - start) * 48000) :][:24] = 0.9
            sound = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
            sound.sample_rate, sound.pts = 48000, round(start * 48000)
            packets += [*track.encode(sound), *track.encode()]
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def copy(source, path, skip=0):
    """Copy the packets into another container, without the picture's first `skip`."""
    with av.open(str(source)) as old, av.open(str(path), "w") as new:
        streams = [new.add_stream_from_template(stream) for stream in old.streams]
        for packet in old.demux():
            skip -= packet.stream.type == "video"
            if packet.size and (skip < 0 or packet.stream.type != "video"):
                packet.stream = streams[packet.stream.index]
                new.mux(packet)
    return path


def played(path):
    """Return the seconds and the number of each frame, by decoding the whole file in order."""
    times, frames = [], []
    with av.open(str(path)) as container:
        for packet in container.demux(video=0):
            try:
                decoded = packet.decode()
            except av.FFmpegError:
                continue
            times += [frame.time for frame in decoded]
            frames += [frame.to_ndarray(format="gray") for frame in decoded]
    return np.array(times), numbers(frames)


def heard(path):
    """Return the times at which clicks start."""
    pieces = iter_sound(path, path.name)
    loud = np.concatenate([t + np.flatnonzero(abs(x) > 0.3) / SOUND_RATE for t, x in pieces])
    return loud[np.diff(loud, prepend=-1) > 0.1].tolist()


def _unit(header, *fields, samples=()):
    """Return an H.264 unit. A number is coded as Exp-Golomb, and a text holds plain bits."""
    bits = "".join(
        f if isinstance(f, str) else f"{f + 1:b}".zfill(2 * (f + 1).bit_length() - 1)
        for f in fields
    )
    for block in samples:
        bits += "000011010"  # a macroblock of plain samples
        bits += "0" * (-len(bits) % 8) + "".join(f"{value:08b}" for value in block)
    bits += "1" + "0" * (-(len(bits) + 1) % 8)
    return bytes([0, 0, 0, 1, header]) + int(bits, 2).to_bytes(len(bits) // 8, "big")


def fields(path, n_frames):
    """Write 25 frames a second as a camcorder does, with a packet for each field."""
    timing = "0000" + "1" + f"{0x01010101 // 4:032b}{50 * (0x01010101 // 4):032b}" + "1" + "0000"
    sets = _unit(0x67, f"{77:08b}{0:08b}{30:08b}", 0, 0, 2, 2, "0", 7, 0, "00101", timing)
    sets += _unit(0x68, 0, 0, "00", 0, 0, 0, "000", 0, 0, 0, "000")
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=25, width=128, height=32)
        for index in range(2 * n_frames):
            number, is_bottom = divmod(index, 2)
            blocks = [[132 if number >> bit & 1 else 120] * 256 + [128] * 128 for bit in range(8)]
            start = 0, 7, 0, f"{number % 10:04b}1{is_bottom}"
            if is_key := index % 20 == 0:
                data = sets + _unit(0x65, *start, number // 10 % 2, "00", 0, samples=blocks)
            else:
                data = _unit(0x61, *start, "0", 0, samples=blocks)
            packet = av.Packet(data)
            packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, 50), is_key
            packet.pts = packet.dts = index
            container.mux(packet)
    return path
