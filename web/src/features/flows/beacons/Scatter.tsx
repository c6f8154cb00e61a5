/** A point for each call, over time. */
import { useElementSize } from "@mantine/hooks";
import { formatSeconds } from "@/format/time";

const HEIGHT = 132;
const MARGIN = { top: 10, right: 8, bottom: 20, left: 68 };
const DAY = 86_400_000;

interface Props {
  label: string;
  points: { time: number; value: number }[];
  /** The first and last time on the axis. */
  span: [number, number];
  /** The usual value. Lines are drawn at its multiples. */
  usual: number;
  format: (value: number) => string;
}

export function Scatter({ label, points, span: [first, last], usual, format }: Props) {
  const { ref, width } = useElementSize<HTMLDivElement>();
  const multiples = Math.min(
    4,
    Math.max(2, ...points.map(({ value }) => Math.round(value / usual))),
  );
  const top = usual * (multiples + 0.25);
  const [bottom, right] = [HEIGHT - MARGIN.bottom, width - MARGIN.right];
  const x = (time: number) =>
    MARGIN.left + 6 + ((time - first) / (last - first)) * (right - MARGIN.left - 12);
  const y = (value: number) => bottom - (Math.min(value, top) / top) * (bottom - MARGIN.top);
  const clock = (time: number) =>
    formatSeconds(time).slice(...(last - first > DAY ? [5, 16] : [11]));

  return (
    <div ref={ref} style={{ height: HEIGHT }}>
      {width > 0 && (
        <svg width={width} height={HEIGHT} role="img" aria-label={label} fontSize={11}>
          <g fill="var(--text-dimmed)">
            {Array.from({ length: multiples + 1 }, (_, multiple) => (
              <g key={multiple} transform={`translate(0 ${y(multiple * usual)})`}>
                <line
                  x1={MARGIN.left}
                  x2={right}
                  stroke="var(--border)"
                  strokeDasharray={multiple ? "3 3" : undefined}
                />
                <text x={MARGIN.left - 8} y={4} textAnchor="end">
                  {multiple ? format(multiple * usual) : 0}
                </text>
              </g>
            ))}
            <text x={MARGIN.left} y={HEIGHT - 4}>
              {clock(first)}
            </text>
            <text x={x((first + last) / 2)} y={HEIGHT - 4} textAnchor="middle">
              {clock((first + last) / 2)}
            </text>
            <text x={right} y={HEIGHT - 4} textAnchor="end">
              {clock(last)} UTC
            </text>
          </g>
          {points.map(({ time, value }) => (
            <g key={time} transform={`translate(${x(time)} ${y(value)})`} fill="var(--accent)">
              <title>{`${format(value)} at ${formatSeconds(time)} UTC`}</title>
              {value > top ? <path d="M0-4 4 3H-4Z" /> : <circle r={2.75} />}
            </g>
          ))}
        </svg>
      )}
    </div>
  );
}
