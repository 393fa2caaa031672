import { readlink } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { listFolder, readText } from './kernel-files.ts';

/** Others, such as the display chip of a server's BMC, run no models. Microsoft's is how WSL shows any GPU. */
const vendors = { '10de': 'NVIDIA', '1002': 'AMD', '8086': 'Intel', '1414': 'Microsoft' } as const;

const nameLists = ['usr/share/misc/pci.ids', 'usr/share/hwdata/pci.ids'];

export interface PciGpu {
  address: string;
  folder: string;
  vendor: (typeof vendors)[keyof typeof vendors];
  /** Four hexadecimal digits. */
  productId: string;
  name: string;
  driver: string | undefined;
}

export async function listPciGpus(root: string): Promise<PciGpu[]> {
  const devices = join(root, 'sys/bus/pci/devices');
  const addresses = (await listFolder(devices)).toSorted();
  const found = await Promise.all(addresses.map((address) => readGpu(root, join(devices, address))));
  return found.filter((gpu) => gpu !== undefined);
}

async function readGpu(root: string, folder: string): Promise<PciGpu | undefined> {
  const hex = async (file: string): Promise<string> => (await readText(folder, file))?.slice(2) ?? '';
  const [kind, vendorId] = await Promise.all([hex('class'), hex('vendor')]);
  if (!(vendorId in vendors)) return undefined;
  const vendor = vendors[vendorId as keyof typeof vendors];
  // Class 12 holds AMD's Instinct cards, but also Intel's NPUs.
  if (!kind.startsWith('03') && !(kind.startsWith('12') && vendor === 'AMD')) return undefined;
  const productId = await hex('device');
  const lists = await Promise.all(nameLists.map((path) => readText(root, path)));
  const model = findModelName(lists.find(Boolean) ?? '', vendorId, productId) ?? `GPU ${productId}`;
  const driver = await readlink(join(folder, 'driver')).then(basename, () => undefined);
  const name = model.startsWith(vendor) ? model : `${vendor} ${model}`;
  return { address: basename(folder), folder, vendor, productId, name, driver };
}

/** An entry of pci.ids gives the chip, then in brackets the name that it is sold under. */
export function findModelName(pciIds: string, vendorId: string, productId: string): string | undefined {
  const products = new RegExp(`^${vendorId} .*\\n((?:[\\t#].*\\n?)*)`, 'm').exec(pciIds)?.[1] ?? '';
  const entry = new RegExp(`^\\t${productId} +(.+)`, 'm').exec(products)?.[1];
  return /\[(.+)\]/.exec(entry ?? '')?.[1] ?? entry;
}

const computeDrivers = ['nvidia', 'amdgpu', 'i915', 'xe'];

/** Explains a card that is on the bus and that no probe reported. */
export function explainSilence({ name, address, driver }: PciGpu): string {
  const start = `${name} is on the PCI bus at ${address}, but`;
  if (!driver) return `${start} no driver is loaded for it.`;
  if (computeDrivers.includes(driver)) return `${start} its driver, ${driver}, did not report it.`;
  return `${start} it is bound to ${driver}, which cannot run models.`;
}
