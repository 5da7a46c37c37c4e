// Shrinks a photo before it is sent. That drops its Exif, location and all, so its time is read first.

const longestSide = 1568;

/**
 * Returns a smaller JPEG, or the file itself if this browser cannot read it: the server may.
 * @param {File} file @returns {Promise<{blob: Blob, shotAt: number, shrunk: boolean}>}
 */
export async function shrink(file) {
  const url = URL.createObjectURL(file);
  try {
    const shotAt = captureTime(await file.slice(0, 1 << 18).arrayBuffer());
    const image = new Image();
    await new Promise((onload, onerror) => Object.assign(image, { onload, onerror, src: url }));
    const scale = Math.min(1, longestSide / Math.max(image.naturalWidth, image.naturalHeight));
    const canvas = document.createElement("canvas");
    canvas.width = Math.max(1, Math.round(image.naturalWidth * scale));
    canvas.height = Math.max(1, Math.round(image.naturalHeight * scale));
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.fillStyle = "#fff";
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.imageSmoothingQuality = "high";
    pen.drawImage(image, 0, 0, canvas.width, canvas.height);
    const blob = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.85));
    return { blob: blob ?? file, shotAt, shrunk: Boolean(blob) };
  } catch {
    return { blob: file, shotAt: 0, shrunk: false };
  } finally {
    URL.revokeObjectURL(url);
  }
}

// Tags of Exif 2.32, section 4.6.5.
const exifDirectory = 0x8769, dateTimeOriginal = 0x9003, offsetTimeOriginal = 0x9011;

/**
 * Returns when a photo was taken, in Unix milliseconds, or 0. A time that names no
 * offset is in this phone's zone.
 * @param {ArrayBuffer} head the start of a JPEG, HEIC or PNG file
 */
export function captureTime(head) {
  const text = new TextDecoder("latin1").decode(head);
  const marker = /(?:Exif\0\0|eXIf)(?=II\*\0|MM\0\*)/.exec(text);
  if (!marker) return 0;
  const start = marker.index + marker[0].length, view = new DataView(head, start), little = text[start] === "I";

  /** Returns the offset that a directory holds for a tag, or 0. @param {number} directory @param {number} tag */
  function pointer(directory, tag) {
    for (let i = 0; directory && i < view.getUint16(directory, little); i++) {
      const entry = directory + 2 + 12 * i;
      if (view.getUint16(entry, little) === tag) return view.getUint32(entry + 8, little);
    }
    return 0;
  }
  try {
    const tags = pointer(view.getUint32(4, little), exifDirectory);
    const read = (/** @type {number} */ tag) => text.slice(start + pointer(tags, tag)).slice(0, 20);
    const clock = /^(\d{4})\D(\d\d)\D(\d\d)\D(\d\d:\d\d:\d\d)/.exec(read(dateTimeOriginal));
    const offset = /^[+-]\d\d:\d\d/.exec(read(offsetTimeOriginal))?.[0] ?? "";
    return (clock && Date.parse(`${clock[1]}-${clock[2]}-${clock[3]}T${clock[4]}${offset}`)) || 0;
  } catch {
    return 0; // an offset points outside the file
  }
}
