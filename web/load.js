// Downloads the example in the page's folder, with a bar for the progress, and starts it.

const notice = /** @type {HTMLElement} */ (document.querySelector("main"));
const bar = /** @type {HTMLProgressElement} */ (document.querySelector("progress"));
const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));

/** The keys that the examples use, and that a browser would otherwise act on too. */
const OWN_KEYS = ["F1", "F5", "F9"];

/**
 * The program is stored compressed and unpacked here, so that the server need not know how.
 * @returns {Promise<Response>}
 */
async function download() {
  const response = await fetch("game.bin");
  if (!response.ok || !response.body) {
    throw new Error(`the server answered ${response.status} for game.bin`);
  }
  const counter = new TransformStream({
    /**
     * @param {Uint8Array} chunk
     * @param {TransformStreamDefaultController} next
     */
    transform(chunk, next) {
      bar.value += chunk.length;
      next.enqueue(chunk);
    },
  });
  const program = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  return new Response(program, { headers: { "Content-Type": "application/wasm" } });
}

/** @returns {Promise<void>} */
async function start() {
  if (!document.createElement("canvas").getContext("webgl2")) {
    throw new Error("this browser has no WebGL2");
  }
  const game = await import(new URL("game.js", location.href).href);
  await game.default({ module_or_path: download() });
  notice.hidden = true;
  canvas.focus();
}

canvas.addEventListener("keydown", (event) => {
  if (OWN_KEYS.includes(event.key)) {
    event.preventDefault();
  }
});
canvas.addEventListener("wheel", (event) => event.preventDefault());
canvas.addEventListener("contextmenu", (event) => event.preventDefault());

start().catch((error) => {
  notice.textContent = `The example could not start: ${error.message}`;
  console.error(error);
});
