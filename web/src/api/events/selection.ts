/** The events that a request is about. Both times are absolute and inclusive. */
export interface Selection {
  investigation?: string;
  q?: string;
  from?: string;
  to?: string;
}
