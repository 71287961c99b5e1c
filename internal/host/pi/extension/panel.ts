// The review panel: a choice for each row, and a reason for the agent.

import type { Theme } from "@earendil-works/pi-coding-agent";
import { type Component, Input, isKeyRelease, matchesKey, type TUI, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { Review, Row } from "./hook.ts";

/** Keys this soon were meant for the editor that the panel replaced. */
const glanceMilliseconds = 400;
/** After such a key, or a letter, it takes this pause for the rest of a sentence to be over. */
const pauseMilliseconds = 1500;

/** The lines that are left between pi's working indicator and its footer. */
export function room(tui: TUI): number {
  return tui.terminal.rows - 6;
}

type Done = (answer: { picked: (string | undefined)[]; reason: string } | undefined) => void;

export class Panel implements Component {
  /** Gives the panel PgUp and PgDn in fullscreen mode. */
  readonly capturesViewportInput = true;
  private notBefore = performance.now() + glanceMilliseconds;
  /** Why the last key did nothing. */
  private notice = "";
  /** The rows that have been on the screen. */
  private readonly seen = new Set<number>();
  private readonly picks: number[];
  private readonly reason = new Input({ prompt: "Reason: ", placeholder: "for the agent, optional" });
  private selected = 0;
  /** The first line in view, or undefined while the view follows the selected row. */
  private scrolled: number | undefined;
  private view = { top: 0, height: 1 };

  constructor(
    private readonly review: Review,
    private readonly tui: TUI,
    private readonly theme: Theme,
    private readonly done: Done,
  ) {
    this.picks = review.rows.map(() => 0);
    this.reason.onSubmit = (reason) => this.submit(reason);
    this.reason.onEscape = () => (this.reason.focused = false);
  }

  handleInput(key: string): void {
    if (isKeyRelease(key)) return;
    this.notice = "";
    if (performance.now() < this.notBefore) this.ignoreTyping();
    else if (this.reason.focused) this.reason.handleInput(key);
    else if (matchesKey(key, "escape") || matchesKey(key, "ctrl+c")) this.done(undefined);
    else if (matchesKey(key, "up")) this.move(-1);
    else if (matchesKey(key, "down")) this.move(1);
    else if (matchesKey(key, "left") || matchesKey(key, "shift+tab")) this.cycle(-1);
    else if (matchesKey(key, "right") || matchesKey(key, "tab")) this.cycle(1);
    else if (matchesKey(key, "pageUp")) this.scrolled = this.view.top - this.view.height;
    else if (matchesKey(key, "pageDown")) this.scrolled = this.view.top + this.view.height;
    else if (matchesKey(key, "enter") && this.denies()) this.reason.focused = true;
    else if (matchesKey(key, "enter")) this.submit("");
    else if (matchesKey(key, "ctrl+r")) this.reason.focused = true;
    else this.ignoreTyping();
    this.tui.requestRender();
  }

  private ignoreTyping(): void {
    this.notBefore = performance.now() + pauseMilliseconds;
    this.notice = "Keys are ignored until you pause.";
  }

  private denies(): boolean {
    return this.choices().some((choice) => choice?.denies);
  }

  private move(by: number): void {
    this.selected = Math.max(0, Math.min(this.picks.length - 1, this.selected + by));
    this.scrolled = undefined;
  }

  private cycle(by: number): void {
    const count = this.review.rows[this.selected]?.choices.length ?? 1;
    this.picks[this.selected] = ((this.picks[this.selected] ?? 0) + by + count) % count;
  }

  private choices() {
    return this.review.rows.map((row, i) => row.choices[this.picks[i] ?? 0]);
  }

  /** Goes to a row that has not been on the screen, rather than allow it. */
  private submit(reason: string): void {
    const unseen = this.picks.findIndex((_, i) => !this.seen.has(i));
    if (unseen >= 0 && !this.denies()) {
      this.move(unseen - this.selected);
      this.reason.focused = false;
      this.notBefore = performance.now() + glanceMilliseconds;
      this.notice = "You had not seen this row.";
      return;
    }
    this.done({ picked: this.choices().map((choice) => choice?.value), reason });
  }

  invalidate(): void {}

  render(width: number): string[] {
    const { theme } = this;
    const head = [theme.fg("border", "─".repeat(width)), theme.bold(this.review.title)];
    const keys = this.reason.focused ? `Enter ${this.denies() ? "deny" : "allow"}  Esc back` : "↑↓ row  ←→ action  Enter submit  Ctrl+R reason  Esc cancel";
    const foot = [...(this.reason.focused ? this.reason.render(width) : [this.bar(width)]), this.notice ? theme.fg("warning", this.notice) : theme.fg("dim", keys)];
    const blocks = this.review.rows.map((row, i) => this.block(row, i, width));
    const body = this.window(blocks, room(this.tui) - head.length - foot.length);
    return [...head, ...body, ...foot].map((line) => truncateToWidth(line, width, "…"));
  }

  /** Cuts the rows down to a height, and says how much that hides. */
  private window(blocks: string[][], limit: number): string[] {
    const lines = blocks.flat();
    const rowOfLine = blocks.flatMap((block, row) => block.map(() => row));
    if (lines.length <= limit) {
      for (const row of rowOfLine) this.seen.add(row);
      return lines;
    }
    const height = Math.max(1, limit - 1);
    const start = blocks.slice(0, this.selected).flat().length;
    const end = start + (blocks[this.selected]?.length ?? 0);
    const following = Math.min(start, Math.max(this.view.top, end - height));
    const top = Math.max(0, Math.min(this.scrolled ?? following, lines.length - height));
    this.view = { top, height };
    for (const row of rowOfLine.slice(top, top + height)) this.seen.add(row);
    const hidden = `↑ ${top}  ↓ ${lines.length - top - height} more lines: PgUp PgDn`;
    return [...lines.slice(top, top + height), this.theme.fg("warning", hidden)];
  }

  private block(row: Row, index: number, width: number): string[] {
    const { theme } = this;
    const choice = this.choices()[index];
    const tags = theme.fg(choice?.denies ? "error" : "success", `[${choice?.label}]`) + (row.estimate ? theme.fg("warning", " [estimate]") : "");
    const indented = (text: string, indent: number) => wrapTextWithAnsi(text, Math.max(1, width - indent)).map((line) => " ".repeat(indent) + line);
    const label = indented(index === this.selected ? theme.fg("accent", row.label) : row.label, 2);
    if (index === this.selected) label[0] = theme.fg("accent", "›") + label[0]?.slice(1);
    const gap = width - visibleWidth(label[0] ?? "") - visibleWidth(tags);
    return [
      ...(label.length === 1 && gap > 0 ? [label[0] + " ".repeat(gap) + tags] : [...label, ...indented(tags, 2)]),
      ...row.details.flatMap((line) => indented(theme.fg("muted", line), 4)),
      ...(row.when ? indented(theme.fg("dim", row.when), 6) : []),
    ];
  }

  /** The selected row's choices, or only its pick where they do not fit. */
  private bar(width: number): string {
    const pick = this.picks[this.selected];
    const labels = (this.review.rows[this.selected]?.choices ?? []).map(({ label }, i) => (i === pick ? this.theme.inverse(`‹${label}›`) : ` ${label} `));
    return visibleWidth(labels.join(" ")) <= width ? labels.join(" ") : (labels[pick ?? 0] ?? "");
  }
}
