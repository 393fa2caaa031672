<script lang="ts">
  import { OrchestratorError, type ServiceName, serviceNames } from '@orchestrator/proto';
  import { Polled } from '../state/polled.svelte.ts';
  import Card from '../ui/Card.svelte';
  import Failure from '../ui/Failure.svelte';
  import Notice from '../ui/Notice.svelte';

  type States = Record<ServiceName, 'up' | 'down'>;

  const jobs: Record<ServiceName, string> = {
    gateway: 'GUI, clients and approvals',
    router: 'Chats and runs',
    'engine-manager': 'Engines and commands',
    'model-downloader': 'Model store and downloads',
    'fs-writer': 'Folders and file changes',
  };
  const health = new Polled(readHealth, 2000);
  const down = $derived(serviceNames.filter((name) => health.value?.[name] === 'down'));

  /** The body is the same whether the status is 200 or 503. */
  async function readHealth(): Promise<States> {
    try {
      return ((await (await fetch('/health')).json()) as { services: States }).services;
    } catch {
      throw new OrchestratorError(
        'unavailable',
        'The gateway does not answer.',
        'Start it with `agent-orchestrator start`, or in a checkout with `npm start` or `docker compose up`.',
      );
    }
  }
</script>

<Card title="Services">
  <ul>
    {#each serviceNames as name (name)}
      {const state = $derived(health.failure && name === 'gateway' ? 'down' : health.value?.[name])}
      <li aria-label={name}>
        <p class="strong">
          {name}
          <span class={['badge', { accent: state === 'up', danger: state === 'down' }]}>
            {state ? { up: 'Up', down: 'Down' }[state] : health.failure ? 'Unknown' : 'Checking'}
          </span>
        </p>
        <p class="muted">{jobs[name]}</p>
      </li>
    {/each}
  </ul>
  <Failure problem={health.failure} />
  {#if down.length > 0}
    <Notice
      tone="danger"
      title="{new Intl.ListFormat('en').format(down)} {down.length > 1 ? 'are' : 'is'} down."
      lines={[
        `Under Docker, run \`docker compose up -d ${down.join(' ')}\`. Otherwise stop the orchestrator and start it again. \`doctor\` looks for the cause.`,
      ]}
    />
  {/if}
</Card>

<style>
  ul {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(10.5rem, 1fr));
    gap: var(--space-2) var(--space-3);
    padding: 0;
    list-style: none;
  }

  .strong {
    display: flex;
    align-items: center;
    gap: var(--space-2);
  }

  .muted {
    font-size: var(--size-xs);
  }
</style>
