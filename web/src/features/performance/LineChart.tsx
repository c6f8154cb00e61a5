/** A panel of lines over time, drawn by uPlot. Where nothing is known, nothing is drawn. */
import { useComputedColorScheme } from "@mantine/core";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { formatSeconds } from "@/format/time";
import { Blank, Panel } from "@/ui/Dashboard";
import classes from "./Performance.module.css";
import { outline, type Span } from "./spans";

export interface Line {
  name: string;
  /** A CSS custom property. */
  colour: string;
  /** Tells it from the others without its colour. */
  dash?: number[];
}

export interface Period {
  /** Milliseconds since 1970. */
  start: number;
  end: number;
  onZoom: (from: number, to: number) => void;
}

/** What a chart shows. It must be the same object from one render to the next. */
export interface Measure {
  title: string;
  lines: Line[];
  format: (value: number) => string;
  /** The least that the axis reaches. */
  floor: number;
}

interface Props {
  measure: Measure;
  period: Period;
  spans: Span[];
  /** How coarse it is. */
  note: string;
  /** Why there may be nothing to draw. */
  blank: string;
}

const DAY = 86_400_000;

export function LineChart({ measure, period, spans, note, blank }: Props) {
  const [pointed, setPointed] = useState<number>();
  const within = spans.filter(({ start, end }) => end > period.start && start < period.end);
  const shown =
    pointed === undefined
      ? undefined
      : within.find(({ start, end }) => start <= pointed && pointed < end);
  const figure = (line: number) => {
    if (pointed === undefined)
      return measure.format(Math.max(...within.map(({ values }) => values[line] ?? 0)));
    return shown ? measure.format(shown.values[line] ?? 0) : "no data";
  };
  const aside = pointed === undefined ? note : formatSeconds(shown?.start ?? pointed);
  return (
    <Panel
      title={measure.title}
      columns={4}
      narrow={6}
      aside={within.length > 0 && `${aside} · UTC`}
    >
      {within.length === 0 ? (
        <Blank>{blank}</Blank>
      ) : (
        <>
          <Plot measure={measure} period={period} spans={within} onPoint={setPointed} />
          <div className={classes.legend}>
            {measure.lines.map(({ name, colour, dash }, line) => (
              <span key={name}>
                <svg width={14} height={4} aria-hidden>
                  <path
                    d="M0 2h14"
                    stroke={`var(${colour})`}
                    strokeWidth={2}
                    strokeDasharray={dash?.join()}
                  />
                </svg>
                {name}
                {pointed === undefined && ", peak"} <b>{figure(line)}</b>
              </span>
            ))}
          </div>
        </>
      )}
    </Panel>
  );
}

interface PlotProps extends Pick<Props, "measure" | "period" | "spans"> {
  onPoint: (time: number | undefined) => void;
}

function Plot({ measure, period, spans, onPoint }: PlotProps) {
  const host = useRef<HTMLDivElement>(null);
  const drawn = useRef<uPlot>(null);
  const scheme = useComputedColorScheme();
  const point = useEffectEvent(onPoint);
  const zoom = useEffectEvent(period.onZoom);

  useEffect(() => {
    const element = host.current;
    if (!element) return;
    const plot = new uPlot(
      options(
        element,
        measure,
        (time) => point(time),
        (from, to) => zoom(from, to),
      ),
      [[]],
      element,
    );
    const resizing = new ResizeObserver(() =>
      plot.setSize({ width: element.clientWidth, height: element.clientHeight }),
    );
    resizing.observe(element);
    drawn.current = plot;
    return () => {
      resizing.disconnect();
      plot.destroy();
    };
  }, [measure, scheme]);

  // Apart from the above, so that new figures do not take the chart from under the pointer.
  const { start, end } = period;
  useEffect(() => {
    const plot = drawn.current;
    plot?.batch(() => {
      plot.setData(outline(spans, measure.lines.length), false);
      plot.setScale("x", { min: start, max: end });
    });
  }, [measure, scheme, spans, start, end]);

  return (
    <div ref={host} className={classes.plot} role="img" aria-label={`${measure.title} over time`} />
  );
}

function tickLabel(time: number, step: number, span: number): string {
  const text = formatSeconds(time);
  if (step >= DAY) return text.slice(5, 10);
  return text.slice(span > DAY ? 5 : 11, step >= 60_000 ? 16 : 19);
}

function options(
  element: HTMLElement,
  { lines, format, floor }: Measure,
  onPoint: PlotProps["onPoint"],
  onZoom: Period["onZoom"],
): uPlot.Options {
  // A canvas can't use CSS variables, so they are read at each drawing.
  const css = (name: string) => () => getComputedStyle(element).getPropertyValue(name);
  const axis = { stroke: css("--text-dimmed"), font: `11px ${css("font-family")()}` };
  return {
    width: element.clientWidth,
    height: element.clientHeight,
    ms: 1,
    tzDate: (time) => uPlot.tzDate(new Date(time), "Etc/UTC"),
    padding: [8, 16, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: true, setScale: false, dist: 4 } },
    scales: { y: { range: (_plot, _least, most) => [0, Math.max(floor, most * 1.1)] } },
    axes: [
      {
        ...axis,
        size: 24,
        space: (_plot, _axis, from, to) => (to - from > DAY ? 80 : 56),
        gap: 2,
        grid: { show: false },
        ticks: { stroke: css("--border"), width: 1, size: 4 },
        values: ({ scales: { x } }, times, _axis, _space, step) =>
          times.map((time) => tickLabel(time, step, (x?.max ?? 0) - (x?.min ?? 0))),
      },
      {
        ...axis,
        size: 72,
        space: 26,
        grid: { stroke: css("--border-faint"), width: 1 },
        ticks: { show: false },
        values: (_plot, values) => values.map(format),
      },
    ],
    series: [
      {},
      ...lines.map(({ colour, dash }, line) => ({
        stroke: css(colour),
        fill: line === 0 ? () => `${css(colour)()}22` : undefined,
        dash: dash?.map((length) => length * devicePixelRatio),
        width: 1.5,
        points: { show: false },
      })),
    ],
    hooks: {
      setCursor: [
        (plot) => {
          const { left = -1 } = plot.cursor;
          onPoint(left < 0 ? undefined : plot.posToVal(left, "x"));
        },
      ],
      setSelect: [
        (plot) => {
          const { left, width } = plot.select;
          if (width < 1) return;
          plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
          onZoom(plot.posToVal(left, "x"), plot.posToVal(left + width, "x"));
        },
      ],
    },
  };
}
