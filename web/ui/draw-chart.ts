// Loaded with the first chart, since the library is larger than all the rest.
import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from "chart.js";
import type { ChartSpec } from "./chart.tsx";

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
);

/** Returns what erases it. */
export function drawChart(canvas: HTMLCanvasElement, { labels, bars, limit, format }: ChartSpec): () => void {
  const style = getComputedStyle(canvas);
  const colorOf = (name: string): string => style.getPropertyValue(`--${name}`);
  Chart.defaults.color = colorOf("muted");
  Chart.defaults.font.family = style.fontFamily;
  const highest = Math.max(...labels.map((_, day) => bars.reduce((sum, { values }) => sum + (values[day] ?? 0), 0)));
  // A cap far above the use would flatten every bar.
  const lines = limit?.value && limit.value < 4 * highest ? [limit] : [];
  const chart = new Chart(canvas, {
    type: "bar",
    data: {
      labels,
      datasets: [
        ...bars.map(({ name, values, color }) => ({
          label: name,
          data: values,
          backgroundColor: colorOf(color),
          borderRadius: 2,
          maxBarThickness: 28,
          stack: "use",
        })),
        ...lines.map(({ name, value }) => ({
          type: "line" as const,
          label: name,
          data: labels.map(() => value),
          borderColor: colorOf("warn"),
          backgroundColor: colorOf("warn"),
          borderDash: [5, 4],
          borderWidth: 1.5,
          pointRadius: 0,
          stack: "cap",
        })),
      ],
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      scales: {
        x: {
          stacked: true,
          grid: { display: false },
          border: { color: colorOf("line") },
          ticks: { maxRotation: 0, maxTicksLimit: 6, autoSkipPadding: 16 },
        },
        y: {
          stacked: true,
          grid: { color: colorOf("line") },
          border: { display: false },
          ticks: { maxTicksLimit: 5, callback: (value) => format(Number(value)) },
        },
      },
      plugins: {
        legend: {
          display: bars.length + lines.length > 1,
          position: "bottom",
          labels: { boxWidth: 10, boxHeight: 10 },
        },
        tooltip: { callbacks: { label: ({ dataset, raw }) => ` ${dataset.label}: ${format(Number(raw))}` } },
      },
    },
  });
  return () => chart.destroy();
}
