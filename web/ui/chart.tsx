import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";

export interface ChartSpec {
  /** What a screen reader says of it. */
  summary: string;
  labels: string[];
  /** Stacked. `color` names a property of the style sheet. */
  bars: { name: string; values: number[]; color: string }[];
  limit?: { name: string; value: number };
  format(value: number): string;
}

export function Chart(spec: ChartSpec): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const data = JSON.stringify(spec);
  useEffect(() => {
    let [erase, isShown] = [() => {}, true];
    const draw = async (): Promise<void> => {
      const { drawChart } = await import("./draw-chart.ts");
      erase();
      if (isShown && canvas.current) erase = drawChart(canvas.current, spec);
    };
    void draw();
    addEventListener("themechange", draw);
    return () => {
      isShown = false;
      removeEventListener("themechange", draw);
      erase();
    };
  }, [data]);
  return (
    <div class="chart" role="img" aria-label={spec.summary}>
      <canvas ref={canvas} />
    </div>
  );
}
