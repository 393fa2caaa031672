<script lang="ts">
  import { type AccessState, loginsInWords, operations } from '@orchestrator/proto';
  import type { Snippet } from 'svelte';
  import ApprovalCard from '../approvals/ApprovalCard.svelte';
  import { approvals } from '../state/approvals.svelte.ts';
  import { Attempts } from '../state/attempts.svelte.ts';
  import { Current } from '../state/current.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import ConfirmDialog from '../ui/ConfirmDialog.svelte';
  import CopyButton from '../ui/CopyButton.svelte';
  import { dateAndTime } from '../ui/dates.ts';
  import Failure from '../ui/Failure.svelte';
  import Notice from '../ui/Notice.svelte';
  import Page from '../ui/Page.svelte';

  const { menu }: { menu: Snippet } = $props();

  const attempts = new Attempts();
  const current = new Current(() => session.client.call(operations.get_access, {}));
  const access = $derived(current.value);
  let host = $derived(access?.listenHost ?? 'loopback');
  let address = $state('');
  let rotating = $state<object>();
  let rotated = $state(false);

  function change(request: () => Promise<AccessState>): Promise<boolean> {
    return attempts.run(async () => (current.value = await request()));
  }

  async function admit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (await change(() => session.client.call(operations.admit_guest, { address }))) address = '';
  }

  async function rotate(): Promise<void> {
    rotated = await attempts.run(async () => {
      session.signIn((await session.client.call(operations.rotate_token, {})).token);
      session.accept();
    });
  }
</script>

<Page title="Access" {menu}>
  <Failure problem={attempts.failure ?? current.failure} />
  {#if access}
    {#each access.problems as problem (problem)}<Notice tone="danger" title={problem} />{/each}
    <h2>Network</h2>
    <p class="muted">
      Other computers can reach it on one private address. That traffic is not encrypted, so use a network that you
      trust.
    </p>
    <div class="field-row">
      <select class="field" bind:value={host} aria-label="Listen on" disabled={access.setBy !== undefined}>
        <option value="loopback">This computer only</option>
        <option value="auto">
          The main private address{access.autoAddress ? ` (now ${access.autoAddress})` : ''}
        </option>
        {#each new Set( [...access.addresses, access.listenHost] ) as one (one)}{#if one !== 'loopback' && one !== 'auto'}<option>
              {one}
            </option>{/if}{/each}
      </select>
      <button
        class="button primary"
        disabled={host === access.listenHost || attempts.busy}
        onclick={() => change(() => session.client.call(operations.set_listen_host, { host }))}
      >
        Save
      </button>
    </div>
    {#if access.setBy}<p class="small muted">This is set by <code>{access.setBy}</code>.</p>{/if}
    {#if access.lanOrigin}
      <p class="small actions">
        MCP for other computers: <code>{access.lanOrigin}/mcp</code>
        <CopyButton text="{access.lanOrigin}/mcp" label="Copy the LAN URL" />
      </p>
    {/if}

    {#if access.mcpOnlyOrigin}<p class="small">
        A second process, <code>start --mcp-only</code>, serves <code>{access.mcpOnlyOrigin}/mcp</code> to other computers.
      </p>{/if}

    <h2>Guests</h2>
    <p class="muted">
      A guest, such as Late, uses MCP without a key.
      {access.loopbackGuests
        ? 'Programs on this computer are guests already. Any other address'
        : 'Every address, this computer too,'} waits for you to admit it.
      {#if access.logins.length > 0}Users can also log in through {loginsInWords(access)}.{/if}
    </p>
    {#each approvals.pending?.filter(({ action }) => action.kind === 'admit') ?? [] as approval (approval.id)}<ApprovalCard
        {approval}
      />{/each}
    <form class="field-row" onsubmit={admit}>
      <input class="field" bind:value={address} aria-label="Address" placeholder="192.168.1.20" spellcheck="false" />
      <button class="button" disabled={!address.trim() || attempts.busy}>Admit</button>
    </form>
    {#if access.guests.length > 0}
      <ul class="rows" aria-label="Guests">
        {#each access.guests as guest (guest.address)}
          <li>
            <p class="strong">{guest.address}</p>
            <span class="muted">since {dateAndTime.format(guest.admittedAt)}</span>
            <button
              class="button small"
              aria-label="Dismiss {guest.address}"
              onclick={() => change(() => session.client.call(operations.dismiss_guest, guest))}
            >
              Dismiss
            </button>
          </li>
        {/each}
      </ul>
    {/if}

    <h2>Your token</h2>
    <p class="muted">Whoever has it can do everything. If it may have been seen, replace it.</p>
    <div class="actions">
      <button class="button" onclick={() => (rotating = {})}>Replace the token</button>
      {#if rotated}<span class="small" role="status">Replaced. This browser stays signed in.</span>{/if}
    </div>
  {/if}
</Page>

<ConfirmDialog
  bind:subject={rotating}
  title="Replace your token?"
  consequence="Every other browser and program that has it is signed out. Client keys go on working."
  action="Replace"
  onConfirm={rotate}
/>
