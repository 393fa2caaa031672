/**
 * A control that is removed or disabled drops the focus on the body, where a screen reader loses its place.
 * This moves it to what held the control, and back once the control can have it again.
 */
export function keepFocus(root: HTMLElement): () => void {
  /** The control that had the focus last, then its ancestors. */
  let path: HTMLElement[] = [];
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
    if (document.activeElement !== document.body) return;
    const heir = path.find(({ isConnected }) => isConnected);
    if (!heir || heir.matches(':disabled')) return;
    if (heir !== path[0] && !heir.hasAttribute('tabindex')) heir.tabIndex = -1;
    heir.focus({ preventScroll: true });
  });
  observer.observe(root, { subtree: true, childList: true, attributeFilter: ['disabled'] });

  return () => {
    listening.abort();
    observer.disconnect();
  };
}
