// Builds a tree with native selects, which work by keyboard and touch, and writes it as rules.
// The rules' text box is the answer: the server reads and marks it, however it was filled in.
"use strict";

(() => {
  const OPEN = "?"; // The label of an undecided node. The server refuses it, spending no attempt.

  function element(tag, properties = {}, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  const fold = (text) => text.normalize("NFKD").replace(/[\p{M}\s]/gu, "").toLowerCase();
  const distinct = (cells) => [...new Set(cells)];

  // The problem's examples, and how their names are written and read.
  class Table {
    constructor({ columns, rows, names, comma }) {
      Object.assign(this, { columns, rows, comma });
      this.names = new Map(names.map((spellings) => [spellings[0], spellings]));
      this.target = columns.length - 1;
      this.all = rows.map((_, row) => row);
      this.classes = this.values(this.target, this.all);
    }

    values(column, rows) {
      return distinct(rows.map((row) => this.rows[row][column]));
    }

    isNumeric(column) {
      return this.rows.every((row) => typeof row[column] === "number");
    }

    spell(cell) {
      if (typeof cell !== "number") return this.names.get(cell)?.[2] ?? cell;
      return this.comma ? String(cell).replace(".", ",") : String(cell);
    }

    find(typed, cells) {
      const spellings = (cell) => this.names.get(cell) ?? [String(cell), this.spell(cell)];
      return cells.findIndex((cell) => spellings(cell).some((name) => fold(name) === fold(typed)));
    }

    cuts(column, rows) {
      const sorted = this.values(column, rows).sort((a, b) => a - b);
      return sorted.slice(1).map((high, k) => Number(((sorted[k] + high) / 2).toPrecision(15)));
    }
  }

  // A node is undecided, a leaf (`label`) or a split (`column`, and `cut` if it is numeric).
  class Node {
    constructor(table, rows, test = null) {
      Object.assign(this, { table, rows, test, label: null, column: null, cut: null });
      // Arrow keys pass through every option, so remember each split's subtrees and its cut.
      this.tried = new Map();
      this.lastCuts = new Map();
    }

    decide({ label = null, column = null } = {}) {
      this.lastCuts.set(this.column, this.cut);
      Object.assign(this, { label, column, cut: this.lastCuts.get(column) ?? null });
    }

    get children() {
      const { table, rows, column, cut } = this;
      if (column === null || (table.isNumeric(column) && cut === null)) return [];
      const key = `${column} ${cut}`;
      if (!this.tried.has(key)) {
        const child = (operator, value, holds) => {
          const reaching = rows.filter((row) => holds(table.rows[row][column]));
          return new Node(table, reaching, { column, operator, value });
        };
        const children = table.isNumeric(column)
          ? [child("<=", cut, (x) => x <= cut), child(">", cut, (x) => x > cut)]
          : table.values(column, rows).map((value) => child("=", value, (x) => x === value));
        this.tried.set(key, children);
      }
      return this.tried.get(key);
    }

    get condition() {
      const { column, operator, value } = this.test;
      return `${this.table.spell(this.table.columns[column])} ${operator} ${this.table.spell(value)}`;
    }

    // Each node with no children, and the conditions that lead to it.
    *ends(path = []) {
      if (!this.children.length) yield { node: this, path };
      for (const child of this.children) yield* child.ends([...path, child.condition]);
    }
  }

  function writeRules(root) {
    if (root.label === null && !root.children.length) return "";
    const rule = ({ node, path }) => {
      const label = node.label === null ? OPEN : root.table.spell(node.label);
      // On an answer sheet a # after a space begins a comment, and spacing does not matter.
      return `${path.join(" & ")} -> ${label}`.trim().replaceAll(" #", "#");
    };
    return [...root.ends()].map(rule).join("\n");
  }

  // Parses rules in the format of writeRules, or returns null. The server accepts more formats.
  function readRules(text, table) {
    const root = new Node(table, table.all);
    for (const line of text.split("\n").filter((each) => each.trim())) {
      const [conditions, label = "", extra] = line.split("->");
      const tests = conditions.trim() ? conditions.split(" & ") : [];
      const node = tests.reduce((at, test) => at && follow(at, test), root);
      const found = table.find(label, table.classes);
      if (!node || node.column !== null || node.label !== null || extra !== undefined) return null;
      if (found >= 0) node.label = table.classes[found];
      else if (label.trim() !== OPEN) return null;
    }
    return root;
  }

  function follow(node, test) {
    const { table } = node;
    const [, name = "", operator, typed] = test.match(/^(.*?)(<=|>|=)(.*)$/) ?? [];
    const column = table.find(name, table.columns.slice(0, -1));
    if (column < 0 || node.label !== null || (node.column ?? column) !== column) return null;
    node.column = column;
    if (!table.isNumeric(column)) {
      const values = node.children.map((child) => child.test.value);
      return operator === "=" ? node.children[table.find(typed, values)] : null;
    }
    const number = Number(typed.replace(",", "."));
    const below = table.values(column, node.rows).filter((value) => value <= number).length;
    const cut = table.cuts(column, node.rows)[below - 1];
    if (cut === undefined || (node.cut ?? cut) !== cut) return null;
    node.cut = cut;
    return node.children.find((child) => child.test.operator === operator);
  }

  function drawRows({ table, rows }, words) {
    const line = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
    const spelt = (cells) => cells.map((cell) => table.spell(cell));
    const grid = element(
      "table",
      { className: "data examples" },
      element("thead", {}, line("th", ["#", ...spelt(table.columns)])),
      element("tbody", {}, ...rows.map((row) => line("td", [row + 1, ...spelt(table.rows[row])]))),
    );
    return element(
      "details",
      {},
      element("summary", {}, `${words.rows}: ${rows.map((row) => row + 1).join(", ")}`),
      element("div", { className: "scroll", tabIndex: 0 }, grid),
    );
  }

  // A select that calls `changed` with the chosen option's `set`. Groups are [title, choices].
  function drawSelect(name, words, groups, changed) {
    const select = element("select", {}, new Option(words.choose, ""));
    select.setAttribute("aria-label", name);
    const choices = [];
    for (const [label, members] of groups.filter(([, members]) => members.length)) {
      const options = members.map((c) => new Option(c.text, choices.push(c) - 1, false, c.chosen));
      select.append(element("optgroup", { label }, ...options));
    }
    select.addEventListener("change", () => changed(choices[select.value]?.set));
    return select;
  }

  function drawNode(node, path, words, changed) {
    const { table } = node;
    const place = path.join(" & ") || words.root;
    const tally = table.classes.map((label) => {
      const count = node.rows.filter((row) => table.rows[row][table.target] === label).length;
      return `${table.spell(label)}: ${count}`;
    });
    const splits = table.columns.slice(0, -1).flatMap((name, column) => {
      const chosen = node.column === column;
      const useful = chosen || table.values(column, node.rows).length > 1;
      return useful ? [{ text: `${words.split} ${table.spell(name)}`, chosen, set: { column } }] : [];
    });
    const leaves = table.classes.map((label) => ({
      text: `${words.leaf} ${table.spell(label)}`,
      chosen: node.label === label,
      set: { label },
    }));
    const cutHolder = element("span");
    const below = element("ul");
    const card = element(
      "div",
      { className: "builder-node" },
      element("b", {}, node.test ? node.condition.replace("<=", "≤") : words.root),
      element("span", { className: "meta" }, tally.join(" · ")),
      drawRows(node, words),
    );

    function drawBelow() {
      const branch = (child) => drawNode(child, [...path, child.condition], words, changed);
      below.replaceChildren(...node.children.map(branch));
      card.dataset.state = node.label !== null ? "leaf" : node.children.length ? "split" : "open";
    }

    function drawCut() {
      cutHolder.replaceChildren();
      if (node.column === null || !table.isNumeric(node.column)) return;
      const cuts = table.cuts(node.column, node.rows).map((cut) => ({
        text: `≤ ${table.spell(cut)}`,
        chosen: node.cut === cut,
        set: { cut },
      }));
      cutHolder.append(
        drawSelect(`${words.cut}: ${place}`, words, [[words.cut, cuts]], (set) => {
          Object.assign(node, { cut: null }, set);
          drawBelow();
          changed();
        }),
      );
    }

    const groups = [[words.split, splits], [words.leaf, leaves]];
    const action = drawSelect(`${words.action}: ${place}`, words, groups, (set) => {
      node.decide(set);
      drawCut();
      drawBelow();
      changed();
    });
    card.append(element("div", { className: "builder-controls" }, action, cutHolder));
    drawCut();
    drawBelow();
    return element("li", {}, card, below);
  }

  function start(builder) {
    const problem = JSON.parse(builder.dataset.problem);
    const { words } = problem;
    const table = new Table(problem);
    const rules = document.getElementById(builder.dataset.rules);
    const status = element("p", { className: "meta", role: "status" });
    const drawing = element("div");
    builder.append(drawing, status);
    builder.hidden = rules.disabled || rules.readOnly;
    let shown = null;

    function write(text) {
      shown = rules.value = text;
      rules.dispatchEvent(new Event("input", { bubbles: true }));
    }

    function report(root) {
      const open = [...root.ends()].filter(({ node }) => node.label === null).length;
      status.textContent = open ? `${words.open} ${open}` : words.done;
      // Send then stops at the first undecided node. A tree not yet begun is only a blank.
      for (const select of drawing.querySelectorAll("select")) {
        const isOpen = rules.value.trim() && select.value === "";
        select.setCustomValidity(isOpen ? words.undecided : "");
      }
    }

    function show() {
      shown = rules.value;
      const root = readRules(shown, table);
      if (root) {
        const changed = () => {
          write(writeRules(root));
          report(root);
        };
        drawing.replaceChildren(element("ul", {}, drawNode(root, [], words, changed)));
        report(root);
        return;
      }
      // The builder cannot show these rules. Keep them until the student asks to clear them.
      const restart = element("button", { type: "button" }, words.restart);
      restart.addEventListener("click", () => {
        write("");
        show();
        drawing.querySelector("select").focus();
      });
      drawing.replaceChildren(restart);
      status.textContent = words.foreign;
    }

    for (const event of ["input", "change"]) {
      rules.addEventListener(event, () => rules.value !== shown && show());
    }
    show();
  }

  const startAll = () => document.querySelectorAll(".tree-builder").forEach(start);
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", startAll);
  else startAll();
})();
