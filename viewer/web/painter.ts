// Sets the characters that the engine's own fonts lack, in the browser's fonts.
import type { Painter } from "./engine";

const MEASURED_SIZE = 256;

export function makePainter(): Painter {
  const canvas = document.createElement("canvas");
  const pen = (size: number): CanvasRenderingContext2D => {
    const context = canvas.getContext("2d", { willReadFrequently: true });
    if (!context) throw new RangeError("no memory for a canvas");
    context.font = `${size}px sans-serif`;
    return context;
  };
  return {
    widthEm: (text) => pen(MEASURED_SIZE).measureText(text).width / MEASURED_SIZE,
    paint(text, size) {
      const ink = pen(size).measureText(text);
      const left = -Math.ceil(ink.actualBoundingBoxLeft) - 1;
      const top = -Math.ceil(ink.actualBoundingBoxAscent) - 1;
      canvas.width = Math.max(Math.ceil(ink.actualBoundingBoxRight) + 1 - left, 1);
      canvas.height = Math.max(Math.ceil(ink.actualBoundingBoxDescent) + 1 - top, 1);
      const { width, height } = canvas;
      pen(size).fillText(text, -left, -top);
      const coverage = Uint8Array.from(
        pen(size)
          .getImageData(0, 0, width, height)
          .data.filter((_, i) => i % 4 === 3),
      );
      return { left, top, width, height, coverage };
    },
  };
}
