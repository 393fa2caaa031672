<!-- @component The plots' figures, and their legend. -->
<script lang="ts">
  import type { UsageTotal } from '@orchestrator/proto';

  interface Props {
    label: string;
    rows: { name: string; colour: string; total: UsageTotal }[];
  }

  const { label, rows }: Props = $props();

  const compact = new Intl.NumberFormat(undefined, { notation: 'compact', maximumSignificantDigits: 3 });
</script>

<table aria-label={label}>
  <thead class="muted">
    <tr>
      {#each ['Backend', 'Calls', 'Read', 'Written', 'Tokens/s'] as head (head)}<th scope="col">{head}</th>{/each}
    </tr>
  </thead>
  <tbody>
    {#each rows as { name, colour, total } (name)}
      <tr>
        <th scope="row"><span style:background={colour}></span>{name}</th>
        {#each [total.calls, total.promptTokens, total.completionTokens, total.tokensPerSecond] as figure, column (column)}
          <td title={figure?.toLocaleString()}>{figure === undefined ? '–' : compact.format(figure)}</td>
        {/each}
      </tr>
    {/each}
  </tbody>
</table>

<style>
  table {
    width: 100%;
    border-collapse: collapse;
  }

  th,
  td {
    width: 13%;
    padding: var(--space-1) 0 var(--space-1) var(--space-2);
    font-weight: normal;
    text-align: right;
  }

  td {
    font-variant-numeric: tabular-nums;
  }

  thead {
    font-size: var(--size-xs);
  }

  th:first-child {
    width: auto;
    padding-left: 0;
    text-align: left;
    overflow-wrap: anywhere;
  }

  tbody tr {
    border-top: 1px solid var(--line);
  }

  span {
    display: inline-block;
    width: 0.625rem;
    height: 0.625rem;
    margin-right: var(--space-2);
    border-radius: 50%;
  }
</style>
