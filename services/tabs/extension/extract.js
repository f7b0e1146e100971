/**
 * Returns a page as plain HTML, with what only the live page knows written into it: what is folded away, what
 * is a block, where lines break, and which address an image has. The daemon picks the article.
 *
 * The browser copies this function's source into the page, so it can use nothing outside itself.
 * @param {number} maxLength
 */
export function extractPage(maxLength) {
  const KEPT = new RegExp(
    "^(a|article|aside|b|blockquote|br|button|caption|code|d[dlt]|del|em|figcaption|figure|footer|form|" +
      "h[1-6r]|header|i|kbd|label|li|main|mark|nav|[ou]l|p|pre|s|section|strong|su[bp]|table|t[dhr]|" +
      "t(body|head|foot))$",
  );
  const DROPPED = /^(script|style|noscript|template|svg|select|datalist|source|track|rp)$/;
  const EMBEDS = /^(iframe|frame|embed|object|video|audio|canvas)$/;
  const ATTRIBUTES = new RegExp(
    "^(id|class|name|role|itemprop|start|value|colspan|rowspan|language|display|alttext|encoding|" +
      "mathvariant|linethickness|notation|open|close|data-(lang|language|math|latex|tex|formula|entry|" +
      "mml-node|c))$",
  );
  const FORMULA = "math, mjx-container, script[type^='math/']";
  const NOTE_NAME = /(foot|side|end|margin)-?note/i;
  /** @type {Record<string, string>} */
  const TABLE_ROLES = {
    table: "table",
    grid: "table",
    row: "tr",
    cell: "td",
    gridcell: "td",
    columnheader: "th",
    rowheader: "th",
  };
  const CHECKBOX = "input[type=checkbox], [role=checkbox]";
  // Where a script that loads lazily keeps the address.
  const LAZY_SOURCE = /^data-(?!.*(placeholder|preview|thumb))([\w-]*src|original|lazy)$/;
  // Deeper markup adds no meaning, and would overflow the converter's stack.
  const MAX_DEPTH = 100;
  // The longest text of a footnote's marker, such as "[note 12]".
  const MARKER_LENGTH = 10;
  // Folded text that is shorter is a label, such as "Copied!", unless it is an item of a list or the like.
  const LABEL_LENGTH = 20;
  const ITEMS = "p, li, tr, dt, dd, pre, h2, h3, h4";
  const PHRASES = "a, span, b, i, em, strong, small, code, label, sup, sub";
  const CONTROLS =
    "button, summary, label, [role=button], [role=tab], [aria-expanded], [aria-controls], [onclick], " +
    "a[href^='#'], a[href^='javascript:'], a[href='']";
  // Text that is longer is content, even if it is out of sight or in a frame or a drawing.
  const PASSAGE_LENGTH = 300;
  // These have a library fetch an element's content once it is scrolled into view.
  const FETCHED_IN_VIEW =
    "[hx-trigger*=revealed], [hx-trigger*=intersect], " +
    ":is(turbo-frame, include-fragment)[src][loading=lazy]:not([complete])";
  // In pixels. A script that reserves more blank space than this draws only what is scrolled into view.
  const LONGEST_GAP = 1500;
  const PAGE_NUMBER = /[?&](?:page|paged|pg|pagina|seite)=(\d+)|\/(?:page\/)?(\d{1,2})\/?$/;
  const SIGN_IN_FIELDS = "input:is([type=password], [autocomplete=one-time-code], [autocomplete~=username])";
  // What the common makers of checks for robots put into a page, in every language.
  const ROBOT_CHECKS =
    "[data-sitekey], [id*=captcha i], [class*=captcha i], [id^=challenge-], iframe[src*=captcha], " +
    "script[src*='/orchestrate/'], script[src*='/turnstile/']";

  /** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */
  /** @typedef {{depth: number, inCode: boolean, inRow: boolean, isVeiled: boolean}} Context */

  /** @type {string[]} */
  const parts = [];
  let length = 0;
  let takesFolded = true;
  /** The ids that short links point at. One that is hidden may be a footnote that shows on a click. */
  const linkedIds = new Set();

  /** @param {string} html */
  function emit(html) {
    parts.push(html);
    length += html.length;
  }

  /** @param {string} text */
  function escaped(text) {
    return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
  }

  /**
   * @param {string} tag
   * @param {Attributes} attributes
   */
  function opening(tag, attributes) {
    const written = Object.entries(attributes).filter(([, value]) => value);
    return `<${tag}${written.map(([name, value]) => ` ${name}="${escaped(String(value))}"`).join("")}>`;
  }

  /**
   * @param {Element} element
   * @returns {Attributes}
   */
  function ownAttributes(element) {
    const kept = [...element.attributes].filter(({ name }) => ATTRIBUTES.test(name));
    return {
      rowspan: element.ariaRowSpan,
      colspan: element.ariaColSpan,
      ...Object.fromEntries(kept.map(({ name, value }) => [name, value])),
    };
  }

  /** @param {Element} element */
  function lazySourceOf(element) {
    return [...element.attributes].find(({ name }) => LAZY_SOURCE.test(name))?.value;
  }

  /** @param {string | null | undefined} address */
  function absolute(address) {
    return address?.trim() && URL.canParse(address, document.baseURI)
      ? new URL(address, document.baseURI).href
      : "";
  }

  /**
   * Says whether an element is hidden in one of the ways that a click can undo, as behind "Read more".
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Context} context
   */
  function isFolded(element, style, { isVeiled }) {
    const isShut = style.overflowY === "hidden" && style.maxHeight === "0px" && element.clientHeight === 0;
    const isVeiledHere = style.visibility !== "visible" && !isVeiled;
    return style.display === "none" || style.contentVisibility === "hidden" || isVeiledHere || isShut;
  }

  /**
   * Says whether an element is drawn where nobody sees it, as text for screen readers is.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   */
  function isOutOfSight(element, style) {
    if (style.position !== "absolute" && style.position !== "fixed") {
      return false;
    }
    const box = element.getBoundingClientRect();
    const clippedAway = style.overflow !== "visible" && (box.width <= 1 || box.height <= 1);
    return clippedAway || box.right + scrollX < 0 || box.bottom + scrollY < -1000;
  }

  /**
   * Says whether an element is transparent for good. What fades in on scrolling is transparent in a tab that
   * nobody is looking at, as lazy images are.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   */
  function isTransparent(element, style) {
    const fadesIn = style.animationName !== "none" || parseFloat(style.transitionDuration) > 0;
    return style.opacity === "0" && !fadesIn && !element.matches("img, input");
  }

  /**
   * Says whether a click on an element does something within the page.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   */
  function isControl(element, style) {
    const parent = element.parentElement;
    const pointsHere = style.cursor === "pointer" && parent && getComputedStyle(parent).cursor !== "pointer";
    return element.matches(CONTROLS) || (pointsHere && !element.matches("a[href]"));
  }

  /**
   * Returns the ids that a control names, as a tab names its panel, or "-" if it names none.
   * @param {Element} control
   */
  function controlledBy(control) {
    const pointers = [...control.attributes].filter(({ name }) =>
      /^(aria-controls|href|data-.*target)$/.test(name),
    );
    return (
      pointers
        .map(({ value }) => value.replace(/^#/, "").slice(0, 200))
        .join(" ")
        .trim() || "-"
    );
  }

  /**
   * Says whether an element stands for text that is not in the page yet: it is busy, or opens an empty panel.
   * @param {Element} element
   */
  function awaitsText(element) {
    if (!element.matches("[aria-expanded=false]:not([aria-haspopup]), [role=tab][aria-selected=false]")) {
      return element.ariaBusy === "true";
    }
    const named = element.getAttribute("aria-controls")?.split(" ")[0];
    const heading = element.closest("h2, h3, h4, h5, h6");
    const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
    const panel = named ? root.getElementById(named) : heading?.nextElementSibling;
    const isEmpty = !panel?.textContent?.trim() && !panel?.querySelector("img");
    return Boolean((named || heading) && element.textContent?.trim()) && isEmpty;
  }

  /**
   * Says whether an element stands for text that the page fetches, or draws, only when it is scrolled to.
   * @param {Element} element
   */
  function awaitsScrolling(element) {
    if (element.matches(FETCHED_IN_VIEW)) {
      return true;
    }
    if (!(element instanceof HTMLElement && /(height|padding)[\w-]*: *\d{4}/.test(element.style.cssText))) {
      return false;
    }
    const contents = document.createRange();
    contents.selectNodeContents(element);
    return element.offsetHeight - contents.getBoundingClientRect().height > LONGEST_GAP;
  }

  /**
   * Splits an address into that of the text's first page, and the number of the page that it names.
   * @param {string} address
   */
  function pagingOf(address) {
    const plain = address.replace(/#.*/, "");
    const number = PAGE_NUMBER.exec(plain);
    const first = plain.replace(PAGE_NUMBER, "").replace(/\/?([?&].*)?$/, "");
    return { first, number: Number(number?.[1] ?? number?.[2] ?? 1) };
  }

  /**
   * Says whether an element links to the next page of this same text.
   * @param {Element} element
   */
  function leadsToNextPage(element) {
    if (!(element instanceof HTMLAnchorElement) || !PAGE_NUMBER.test(element.href.replace(/#.*/, ""))) {
      return false;
    }
    const [here, there] = [location.href, element.href].map(pagingOf);
    // In `/issues/7`, unlike in `/issues?page=7`, the number may name another text.
    const isPaged = here.number === 1 || !/\/\d+\/?$/.test(location.href) || /\/page\//.test(location.href);
    return isPaged && there.first === here.first && there.number === here.number + 1;
  }

  /**
   * Writes the plain text of a frame or a drawing, if there is enough of it to be content.
   * @param {string[]} lines
   */
  function emitPassages(lines) {
    if (lines.join("").length >= PASSAGE_LENGTH) {
      emit(`<div>${lines.map((line) => `<p>${escaped(line)}</p>`).join("")}</div>`);
    }
  }

  /** @param {Element} element */
  function childrenOf(element) {
    const slotted = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    return slotted.length > 0 ? slotted : (element.shadowRoot ?? element).childNodes;
  }

  /**
   * Returns the id that a short element points at: by its link, or by an attribute that a script follows.
   * @param {Element} element
   */
  function targetOf(element) {
    if (
      !element.matches("a, sup, label, button") ||
      (element.textContent ?? "").trim().length > MARKER_LENGTH
    ) {
      return "";
    }
    const isLocal = (/** @type {string} */ href) =>
      absolute(href).split("#")[0] === location.href.split("#")[0];
    const href = element.getAttribute("href") ?? "";
    if (/#./.test(href) && (href.startsWith("#") || isLocal(href))) {
      return href.slice(href.indexOf("#") + 1);
    }
    const wrapper = element.parentElement?.childNodes.length === 1 ? element.parentElement.attributes : [];
    const pointer = [...element.attributes, ...wrapper].find(
      ({ name, value }) =>
        /^(data-|for$|aria-(describedby|controls))/.test(name) &&
        document.getElementById(value)?.contains(element) === false,
    );
    return pointer?.value ?? "";
  }

  /** @param {string | null | undefined} srcset */
  function largestOf(srcset) {
    // An address may hold commas, but no space.
    const candidates = [...(srcset ?? "").matchAll(/[\s,]*(\S*[^\s,])(?:\s+([\d.]+)[wx])?/g)];
    return candidates.sort((one, other) => Number(other[2] ?? 1) - Number(one[2] ?? 1))[0]?.[1];
  }

  /** @param {HTMLImageElement} image */
  function emitImage(image) {
    const source = image.closest("picture")?.querySelector("source");
    const fallback = image.nextElementSibling?.matches("noscript") ? image.nextElementSibling.innerHTML : "";
    const isTiny = image.naturalWidth === 1 || /^[01]$/.test(image.getAttribute("width") ?? "");
    const candidates = [
      largestOf(image.dataset.srcset ?? image.dataset.lazySrcset),
      lazySourceOf(image),
      largestOf(image.srcset),
      /\ssrc="([^"]+)"/.exec(fallback)?.[1].replaceAll("&amp;", "&"),
      isTiny ? "" : image.getAttribute("src"),
      largestOf(source?.dataset.srcset ?? source?.srcset),
    ];
    const src = candidates.map(absolute).find((address) => address.startsWith("http"));
    emit(opening("img", { ...ownAttributes(image), src, alt: isTiny && !src ? "" : image.alt }));
  }

  /**
   * Writes a frame, player or canvas with its address, and the share of the window that it covers.
   * @param {Element} element
   */
  function emitEmbed(element) {
    const { width, height } = element.getBoundingClientRect();
    if (element.localName !== "audio" && (width < 20 || height < 20)) {
      return;
    }
    const src = [element, ...element.querySelectorAll("source")]
      .flatMap((one) => [lazySourceOf(one), one.getAttribute("src"), one.getAttribute("data")])
      .map(absolute)
      .find((address) => address.startsWith("http"));
    const title = element.getAttribute("title") ?? element.getAttribute("aria-label");
    const area = ((width * height) / (innerWidth * innerHeight || Infinity)).toFixed(2);
    const tag = element.matches("video, audio, canvas") ? element.localName : "iframe";
    emit(`${opening(tag, { ...ownAttributes(element), src, title, "data-area": area })}</${tag}>`);
    if (element instanceof HTMLIFrameElement) {
      // Only a frame from the page's own site shows its document.
      emitPassages(element.contentDocument?.body?.innerText.split(/\n+/) ?? []);
    }
  }

  /**
   * Writes a formula whole. Its source is usually hidden, beside glyphs that mean nothing as text.
   * @param {Node} node
   * @param {number} depth
   */
  function emitFormula(node, depth) {
    if (node instanceof Text) {
      emit(escaped(node.data));
    } else if (node instanceof Element && !node.matches("style, defs") && depth < 2 * MAX_DEPTH) {
      const described = node.matches("mjx-container") && node.querySelector("math");
      const tag = node.localName === "script" ? "tex-script" : node.localName;
      emit(opening(tag, { ...ownAttributes(node), type: node.getAttribute("type") }));
      for (const child of described ? [described] : node.childNodes) {
        emitFormula(child, depth + 1);
      }
      emit(`</${tag}>`);
    }
  }

  /**
   * @param {Text} node
   * @param {CSSStyleDeclaration} style its parent's
   * @param {boolean} inCode
   */
  function emitText({ data }, style, inCode) {
    if (/flex|grid/.test(style.display) && !data.trim()) {
      emit(inCode ? "" : " ");
    } else if (inCode || !/^(pre|break-spaces)/.test(style.whiteSpace)) {
      emit(escaped(data));
    } else if (style.whiteSpace === "pre-line") {
      emit(escaped(data).replaceAll("\n", "<br>"));
    } else {
      const spaced = escaped(data)
        .replaceAll("\t", "    ")
        .replace(/(?<=\n) +(?=\S)|(?<! ) {3,}(?=\S)/g, (run) => "\u00a0".repeat(run.length));
      emit(spaced.replaceAll("\n", "<br>"));
    }
  }

  /**
   * Returns "sup" or "sub" for text that a style raises or lowers.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   */
  function scriptTagFor(element, style) {
    const shift = style.position === "relative" ? parseFloat(style.top) / parseFloat(style.fontSize) : 0;
    if (Math.abs(shift) >= 0.25 && /^\S{1,4}$/.test(element.textContent ?? "")) {
      return shift < 0 ? "sup" : "sub";
    }
    return { super: "sup", sub: "sub" }[style.verticalAlign];
  }

  /**
   * Says whether an element within code is drawn apart from it, as a line's number is.
   * @param {CSSStyleDeclaration} style
   */
  function isSetApart(style) {
    const gap = parseFloat(style.marginRight) + parseFloat(style.paddingRight);
    const isBox = /^(inline-block|table-cell)$/.test(style.display) || style.float !== "none";
    return isBox || gap >= parseFloat(style.fontSize) / 2;
  }

  /**
   * Writes a task's box. Pages often hide the real one and draw their own beside it.
   * @param {Element} element
   */
  function emitCheckbox(element) {
    // Other hidden boxes open a menu or a margin note.
    const isTask = element.checkVisibility() || element.matches("li > label:first-child > :first-child");
    if (isTask && element.closest("li")) {
      emit(opening("input", { type: "checkbox", checked: element.matches(":checked, [aria-checked=true]") }));
    }
  }

  /**
   * Returns the tag to write for an element: its own, or the one that says how it is drawn.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Context} context
   */
  function tagFor(element, style, { inCode, inRow }) {
    const isInline =
      /^(inline|contents|ruby)/.test(style.display) ||
      (style.display === "none" && element.matches(PHRASES)) ||
      (inCode && inRow);
    const looksLikeCode =
      /^(pre|pre-wrap|break-spaces)$/.test(style.whiteSpace) &&
      (/mono|courier|consolas|menlo/i.test(style.fontFamily) || element.localName === "code") &&
      (!isInline || (element.localName === "code" && /\S\s*\n\s*\S/.test(element.textContent ?? "")));
    if (
      !inCode &&
      looksLikeCode &&
      element.matches("div, code, span") &&
      !element.querySelector("p, pre, h1, h2")
    ) {
      return "pre";
    }
    if (inCode && element.matches("code, a, b, i, mark") && !isInline && element.previousElementSibling) {
      return "div";
    }
    if (KEPT.test(element.localName)) {
      return element.localName;
    }
    if (element.closest("[role=table], [role=grid]") && Object.hasOwn(TABLE_ROLES, element.role ?? "")) {
      return TABLE_ROLES[element.role ?? ""];
    }
    if (isInline || element.localName === "rt") {
      return scriptTagFor(element, style) ?? "span";
    }
    // Margin notes are floated spans, and stay in their sentence.
    return element.localName === "span" && style.float !== "none" ? "span" : "div";
  }

  /**
   * Returns the formula that a hidden element holds for screen readers, if it holds nothing else.
   * @param {Element} element
   */
  function hiddenFormulaOf(element) {
    const formula = element.matches("[class*=ath]") ? element.querySelector("math") : null;
    return formula && element.textContent?.trim() === formula.textContent?.trim() ? formula : null;
  }

  /**
   * Says whether a folded element has text that could be part of an article.
   * @param {Element} element
   * @param {Context} context
   */
  function isWorthUnfolding(element, { inCode }) {
    const { length: characters } = (element.textContent ?? "").trim();
    const isItem = element.matches(ITEMS) || element.querySelector(ITEMS) !== null;
    return takesFolded && !inCode && characters >= (isItem ? 1 : LABEL_LENGTH);
  }

  /**
   * @param {Element} element
   * @param {Context} context
   */
  function walk(element, context) {
    const style = getComputedStyle(element);
    if (element.matches(FORMULA) && (style.display !== "none" || element.localName === "script")) {
      emitFormula(element, context.depth);
      return;
    }
    if (element.localName === "svg" && element.checkVisibility()) {
      const texts = [...element.querySelectorAll("text, foreignObject")].map((one) => one.textContent ?? "");
      emitPassages(texts.filter((text) => text.trim().length > 2 * LABEL_LENGTH));
    }
    const isGlyphs = element.matches(".katex-mathml + .katex-html");
    if (length > maxLength || DROPPED.test(element.localName) || isGlyphs) {
      return;
    }
    const mayBeNote = linkedIds.has(element.id) || NOTE_NAME.test(element.getAttribute("class") ?? "");
    const isAside = isOutOfSight(element, style);
    const folded =
      isFolded(element, style, context) ||
      isTransparent(element, style) ||
      (isAside && (element.textContent ?? "").length >= PASSAGE_LENGTH);
    const hidden = folded || isAside;
    const formula = hidden && hiddenFormulaOf(element);
    if (element.matches(CHECKBOX) && !element.textContent?.trim()) {
      emitCheckbox(element);
    } else if (formula) {
      emitFormula(formula, 0);
    } else if (hidden && !mayBeNote && !(folded && isWorthUnfolding(element, context))) {
      return;
    } else if (element instanceof HTMLImageElement || EMBEDS.test(element.localName)) {
      if (!hidden) {
        element instanceof HTMLImageElement ? emitImage(element) : emitEmbed(element);
      }
    } else if (element.localName !== "input") {
      emitContainer(element, style, hidden, context);
    }
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {boolean} hidden
   * @param {Context} context
   */
  function emitContainer(element, style, hidden, context) {
    const target = targetOf(element);
    if (target) {
      linkedIds.add(target);
    }
    const tag = tagFor(element, style, context);
    const start = opening(tag, {
      ...ownAttributes(element),
      href: element instanceof HTMLAnchorElement && element.href,
      hidden,
      reversed: element instanceof HTMLOListElement && element.reversed,
      "data-numbering": tag === "ol" && style.listStyleType !== "decimal" && style.listStyleType,
      "data-control": isControl(element, style) && controlledBy(element),
      "data-awaited": awaitsText(element),
      "data-unscrolled": awaitsScrolling(element),
      "data-next-page": leadsToNextPage(element),
      "data-cropped": style.overflowY !== "visible" && element.scrollHeight > element.clientHeight + 1,
      "data-target": target,
      "data-fixed": style.position === "fixed",
      "data-unselectable": context.inCode && style.userSelect === "none",
      "data-apart": context.inCode && isSetApart(style),
    });
    const isWritten = hidden || (context.depth < MAX_DEPTH && (start !== "<span>" || context.inCode));
    const inside = {
      depth: context.depth + Number(isWritten),
      inCode: context.inCode || tag === "pre",
      inRow: style.display.includes("flex") && style.flexDirection === "row",
      isVeiled: style.visibility !== "visible",
    };
    const showsText = hidden || style.fontSize !== "0px";
    const isReading = element.localName === "rt";
    emit(isWritten ? start : tag === "span" ? "" : "<br>");
    emit(isReading ? "(" : "");
    if (element.matches(CHECKBOX)) {
      emitCheckbox(element);
    }
    for (const child of childrenOf(element)) {
      if (child instanceof Element) {
        walk(child, inside);
      } else if (child instanceof Text && showsText) {
        emitText(child, style, inside.inCode);
      }
    }
    emit(isReading ? ")" : "");
    if (isWritten && tag !== "br" && tag !== "hr") {
      emit(`</${tag}>`);
    }
    if (tag === "pre" && !context.inCode && element instanceof HTMLElement) {
      emitFoldedCode(element);
    }
  }

  /**
   * Writes a block of code again, whole and hidden, if much of it is folded away.
   * @param {HTMLElement} block
   */
  function emitFoldedCode({ textContent, innerText }) {
    const code = textContent ?? "";
    if (takesFolded && innerText && code.length - innerText.length >= PASSAGE_LENGTH) {
      emit(`<div hidden><pre>${escaped(code)}</pre></div>`);
    }
  }

  /** @param {string[]} names */
  function meta(...names) {
    const selector = names.map((name) => `meta[name="${name}"], meta[property="${name}"]`).join(", ");
    return document.querySelector(selector)?.getAttribute("content")?.slice(0, 1000) ?? "";
  }

  /** @param {string} selector */
  function firstText(selector) {
    const found = /** @type {HTMLElement | null} */ (
      document.querySelector(`:is(article, main) :is(${selector})`)
    );
    return found?.checkVisibility() ? (found.getAttribute("datetime") ?? found.innerText).slice(0, 200) : "";
  }

  /** Writes the body, even one that is hidden: scripts hide it while they prepare it, and some never finish. */
  function emitBody() {
    parts.length = 0;
    length = 0;
    if (document.body && document.contentType !== "application/pdf") {
      const context = { depth: 0, inCode: false, inRow: false, isVeiled: false };
      emitContainer(document.body, getComputedStyle(document.body), false, context);
    }
  }

  emitBody();
  if (length > maxLength) {
    takesFolded = false;
    emitBody();
  }
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  const isBusy = document.querySelector(":is(body, main, article, [role=main])[aria-busy=true]") !== null;
  return {
    url: location.href,
    status: navigation?.responseStatus,
    title: document.title,
    author:
      meta("author", "article:author") || firstText("[rel=author], [itemprop=author], .byline, .author"),
    published: meta("article:published_time", "date") || firstText("time, .dateline, .published, .date"),
    description: meta("description", "og:description"),
    loading: document.readyState !== "complete" || isBusy,
    asksForPassword: [...document.querySelectorAll(SIGN_IN_FIELDS)].some((field) => field.checkVisibility()),
    checksForRobots: document.querySelector(ROBOT_CHECKS) !== null,
    hasFolded: takesFolded,
    tooLong: length > maxLength,
    html: length > maxLength ? "" : parts.join(""),
  };
}
