/** A link that is safe to offer, or undefined. Relative ones are refused too: they would lead into our own API. */
export function safeHref(href: string): string | undefined {
  const url = URL.parse(href);
  return url && ['http:', 'https:', 'mailto:'].includes(url.protocol) ? url.href : undefined;
}
