import "react";

declare module "react" {
  /** Lets a `style` set CSS custom properties, which React passes through. */
  interface CSSProperties {
    [property: `--${string}`]: string | undefined;
  }
}
