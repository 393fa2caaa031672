import Activity from '@lucide/svelte/icons/activity';
import Cpu from '@lucide/svelte/icons/cpu';
import FileCog from '@lucide/svelte/icons/file-cog';
import FolderCheck from '@lucide/svelte/icons/folder-check';
import GitFork from '@lucide/svelte/icons/git-fork';
import Inbox from '@lucide/svelte/icons/inbox';
import KeyRound from '@lucide/svelte/icons/key-round';
import LayoutDashboard from '@lucide/svelte/icons/layout-dashboard';
import Network from '@lucide/svelte/icons/network';
import Palette from '@lucide/svelte/icons/palette';
import RefreshCw from '@lucide/svelte/icons/refresh-cw';
import Server from '@lucide/svelte/icons/server';
import Users from '@lucide/svelte/icons/users';
import Workflow from '@lucide/svelte/icons/workflow';
import type { Component, Snippet } from 'svelte';

export interface PageEntry {
  label: string;
  Icon: typeof Cpu;
  /** The part of the sidebar that links to it. */
  group?: 'work' | 'settings';
  load: () => Promise<{ default: Component<{ menu: Snippet }> }>;
}

/** Every page but the chat, in the order of the sidebar and the command palette. Each is loaded on first use. */
export const pages = {
  overview: {
    label: 'Overview',
    Icon: LayoutDashboard,
    group: 'work',
    load: () => import('./overview/OverviewPage.svelte'),
  },
  runs: { label: 'Runs', Icon: Workflow, group: 'work', load: () => import('./runs/RunsPage.svelte') },
  models: { label: 'Local models', Icon: Cpu, group: 'work', load: () => import('./models/ModelsPage.svelte') },
  approvals: { label: 'Approvals', Icon: Inbox, group: 'work', load: () => import('./approvals/ApprovalsPage.svelte') },
  audit: { label: 'Audit log', Icon: Activity, load: () => import('./approvals/AuditPage.svelte') },

  backends: {
    label: 'Backends',
    Icon: Server,
    group: 'settings',
    load: () => import('./backends/BackendsPage.svelte'),
  },
  specialists: {
    label: 'Specialists',
    Icon: Users,
    group: 'settings',
    load: () => import('./definitions/SpecialistsPage.svelte'),
  },
  workflows: {
    label: 'Workflows',
    Icon: GitFork,
    group: 'settings',
    load: () => import('./definitions/WorkflowsPage.svelte'),
  },
  config: { label: 'Config', Icon: FileCog, group: 'settings', load: () => import('./config/ConfigPage.svelte') },
  allowlist: {
    label: 'Allowlist',
    Icon: FolderCheck,
    group: 'settings',
    load: () => import('./allowlist/AllowlistPage.svelte'),
  },
  clients: { label: 'Clients', Icon: KeyRound, group: 'settings', load: () => import('./clients/ClientsPage.svelte') },
  access: { label: 'Access', Icon: Network, group: 'settings', load: () => import('./access/AccessPage.svelte') },
  appearance: {
    label: 'Theme and chat',
    Icon: Palette,
    group: 'settings',
    load: () => import('./appearance/AppearancePage.svelte'),
  },
  updates: { label: 'Updates', Icon: RefreshCw, group: 'settings', load: () => import('./updates/UpdatesPage.svelte') },
} satisfies Record<string, PageEntry>;

export type PageName = keyof typeof pages;

export const pageList = Object.entries(pages) as [PageName, PageEntry][];
