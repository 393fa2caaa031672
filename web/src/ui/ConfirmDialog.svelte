<!-- @component Asks before something that cannot be undone. It is open while there is a `subject`. -->
<script lang="ts" generics="Subject extends object">
  import Modal from './Modal.svelte';

  interface Props {
    subject: Subject | undefined;
    title: string;
    consequence: string;
    action: string;
    tone?: 'destructive' | 'primary';
    onConfirm: (subject: Subject) => unknown;
  }

  let { subject = $bindable(), title, consequence, action, tone = 'destructive', onConfirm }: Props = $props();

  const id = $props.id();

  function confirm(): void {
    if (subject !== undefined) onConfirm(subject);
    subject = undefined;
  }
</script>

{#if subject !== undefined}
  <Modal
    class="dialog"
    role="alertdialog"
    aria-label={title}
    aria-describedby={id}
    onClose={() => (subject = undefined)}
  >
    <h2>{title}</h2>
    <p {id} class="muted">{consequence}</p>
    <div class="actions">
      <button class="button" onclick={() => (subject = undefined)}>Cancel</button>
      <button class="button {tone}" onclick={confirm}>{action}</button>
    </div>
  </Modal>
{/if}

<style>
  .actions {
    display: flex;
    justify-content: end;
    gap: var(--space-2);
    margin-top: var(--space-2);
  }
</style>
