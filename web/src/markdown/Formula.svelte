<script lang="ts">
  const { tex, display }: { tex: string; display: boolean } = $props();

  let drawn = $state(false);

  function draw(target: HTMLElement): void {
    const [source, displayMode] = [tex, display];
    // What KaTeX cannot read stays as it was written.
    import('./maths.ts')
      .then(({ drawMaths }) => drawMaths(source, target, displayMode))
      .then(
        () => (drawn = true),
        () => (drawn = false),
      );
  }
</script>

<span class={{ display }} hidden={!drawn} {@attach draw}></span>{#if !drawn}<code>{tex}</code>{/if}

<style>
  .display:not([hidden]) {
    display: block;
    overflow: auto hidden;
  }
</style>
