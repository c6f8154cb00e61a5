/** Stacked bars over time, drawn by uPlot. */
import { useComputedColorScheme } from "@mantine/core";
import { useEffect, useEffectEvent, useRef } from "react";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { formatCompact } from "@/format/numbers";
import classes from "./TimeChart.module.css";
import { snap, type Stacks } from "./stacks";

const DAY = 86_400_000;
const WHOLE_STEPS = Array.from({ length: 12 }, (_, power) =>
  [1, 2, 5].map((step) => step * 10 ** power),
).flat();

/** As much of the time as tells one tick from the next. */
function tickLabel(time: number, step: number, span: number): string {
  const text = new Date(time).toISOString().replace("T", " ");
  if (step >= DAY) return text.slice(0, 10);
  const end = step >= 60_000 ? 16 : step >= 1000 ? 19 : 23;
  return text.slice(span > DAY ? 5 : 11, end);
}

interface Props {
  stacks: Stacks;
  onBrush: (from: number, to: number) => void;
  onHover: (bucket: number | undefined) => void;
}

export function Plot({ stacks, onBrush, onHover }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const scheme = useComputedColorScheme();
  const brush = useEffectEvent(onBrush);
  const hover = useEffectEvent(onHover);

  useEffect(() => {
    const element = host.current;
    if (!element) return;
    const { start, end, interval, layers } = stacks;
    // A canvas can't use CSS variables, so they are read at each drawing.
    const css = (name: string) => () => getComputedStyle(element).getPropertyValue(name);
    const size = () => ({ width: element.clientWidth, height: element.clientHeight });
    const axis = { stroke: css("--text-dimmed"), font: `11px ${css("font-family")()}` };
    // Each layer is drawn from the axis up, over the taller ones behind it.
    const backToFront = layers.toReversed();
    const middles = layers[0]?.counts.map((_, bucket) => start + (bucket + 0.5) * interval) ?? [];
    // A bar of no height would still leave a sliver on a screen with fractional scaling.
    const heights = backToFront.map(({ counts, tops }) =>
      tops.map((top, bucket) => (counts[bucket] ? top : null)),
    );

    const options: uPlot.Options = {
      ...size(),
      ms: 1,
      tzDate: (time) => uPlot.tzDate(new Date(time), "Etc/UTC"),
      padding: [8, 40, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: true, setScale: false, dist: 4 } },
      scales: {
        x: { range: [start, end] },
        y: { range: (_plot, _least, most) => [0, Math.max(2, Math.ceil(most * 1.05))] },
      },
      axes: [
        {
          ...axis,
          size: 26,
          space: 100,
          gap: 3,
          grid: { show: false },
          border: { show: true, stroke: css("--border"), width: 1 },
          ticks: { stroke: css("--border"), width: 1, size: 4 },
          values: (_plot, times, _axis, _space, step) =>
            times.map((time) => tickLabel(time, step, end - start)),
        },
        {
          ...axis,
          size: 44,
          space: 22,
          incrs: WHOLE_STEPS,
          grid: { stroke: css("--border-faint"), width: 1 },
          ticks: { show: false },
          values: (_plot, counts) => counts.map(formatCompact),
        },
      ],
      series: [
        {},
        ...backToFront.map(({ colour }) => ({
          fill: css(colour),
          width: 0,
          points: { show: false },
          paths: uPlot.paths.bars?.({ size: [0.84, Infinity] }),
        })),
      ],
      hooks: {
        setCursor: [(plot) => hover(plot.cursor.idx ?? undefined)],
        setSelect: [
          (plot) => {
            const { left, width } = plot.select;
            if (width < 1) return;
            const [from, to] = [plot.posToVal(left, "x"), plot.posToVal(left + width, "x")];
            plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
            brush(...snap(stacks, from, to));
          },
        ],
      },
    };
    const plot = new uPlot(options, [middles, ...heights], element);
    const resizing = new ResizeObserver(() => plot.setSize(size()));
    resizing.observe(element);
    return () => {
      resizing.disconnect();
      plot.destroy();
    };
  }, [stacks, scheme]);

  return <div ref={host} className={classes.plot} role="img" aria-label="Events over time" />;
}
