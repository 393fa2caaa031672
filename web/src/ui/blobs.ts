export function saveFile(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** An attachment for an `<img>`. */
export function showBlob(picture: Blob): (image: HTMLImageElement) => () => void {
  return (image) => {
    const url = (image.src = URL.createObjectURL(picture));
    return () => URL.revokeObjectURL(url);
  };
}
