<!-- @component Asks before something that cannot be undone. It is open while there is a `subject`. -->
<script lang="ts" generics="Subject extends object">
  import { AlertDialog } from 'bits-ui';

  interface Props {
    subject: Subject | undefined;
    title: string;
    consequence: string;
    action: string;
    tone?: 'destructive' | 'primary';
    onConfirm: (subject: Subject) => unknown;
  }

  let { subject = $bindable(), title, consequence, action, tone = 'destructive', onConfirm }: Props = $props();

  function confirm(): void {
    if (subject !== undefined) onConfirm(subject);
    subject = undefined;
  }
</script>

<AlertDialog.Root bind:open={() => subject !== undefined, () => (subject = undefined)}>
  <AlertDialog.Portal>
    <AlertDialog.Overlay class="scrim" />
    <AlertDialog.Content class="dialog">
      <AlertDialog.Title level={2}><span class="title">{title}</span></AlertDialog.Title>
      <AlertDialog.Description class="muted">{consequence}</AlertDialog.Description>
      <div class="actions">
        <AlertDialog.Cancel class="button">Cancel</AlertDialog.Cancel>
        <AlertDialog.Action class="button {tone}" onclick={confirm}>{action}</AlertDialog.Action>
      </div>
    </AlertDialog.Content>
  </AlertDialog.Portal>
</AlertDialog.Root>

<style>
  .title {
    font-size: var(--size-lg);
    font-weight: 600;
  }

  .actions {
    display: flex;
    justify-content: end;
    gap: var(--space-2);
    margin-top: var(--space-2);
  }
</style>
