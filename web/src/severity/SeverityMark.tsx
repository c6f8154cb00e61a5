import { severity } from "./severity";

export function SeverityMark({ priority }: { priority: unknown }) {
  const { name, colour, bars } = severity(priority);
  return (
    <>
      <svg width={12} height={11} style={{ marginRight: 6, verticalAlign: -1 }} aria-hidden>
        {[0, 1, 2].map((bar) => (
          <rect
            key={bar}
            x={bar * 4.5}
            y={6 - bar * 3}
            width={3}
            height={5 + bar * 3}
            rx={1}
            fill={`var(${colour})`}
            opacity={bar < bars ? 1 : 0.25}
          />
        ))}
      </svg>
      {name}
    </>
  );
}
