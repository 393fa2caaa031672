/**
 * A control that is removed or disabled drops the focus on the body, where a screen reader loses its place.
 * This moves it to what held a removed control, and back to a disabled one once that is enabled.
 */
export function keepFocus(root: HTMLElement): () => void {
  /** The control that had the focus last, then its ancestors. */
  let path: HTMLElement[] = [];
  let wasDisabled = false;
  const listening = new AbortController();
  const { signal } = listening;
  root.addEventListener(
    'focusin',
    (event) => (path = event.composedPath().filter((node) => node instanceof HTMLElement)),
    { signal },
  );
  // A click on nothing leaves the focus on the body on purpose.
  root.addEventListener('pointerdown', () => (path = []), { signal });

  const observer = new MutationObserver(() => {
    const heir = path.find(({ isConnected }) => isConnected);
    const isLost = wasDisabled || heir !== path[0];
    wasDisabled = heir?.matches(':disabled') ?? false;
    if (!heir || !isLost || wasDisabled || document.activeElement !== document.body) return;
    if (heir !== path[0] && !heir.hasAttribute('tabindex')) heir.tabIndex = -1;
    heir.focus({ preventScroll: true });
  });
  observer.observe(root, { subtree: true, childList: true, attributeFilter: ['disabled'] });

  return () => {
    listening.abort();
    observer.disconnect();
  };
}
