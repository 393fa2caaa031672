import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { isPublic } from './web-page.ts';

// Only text is classified here. Nothing is connected to.

const specialBlocks = [
  ...['0.0.0.0/8', '10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '169.254.0.0/16', '172.16.0.0/12', '192.0.0.0/24'],
  ...['192.0.2.0/24', '192.168.0.0/16', '198.18.0.0/15', '198.51.100.0/24', '203.0.113.0/24', '224.0.0.0/3'],
];

test.each(specialBlocks)('no address of %s is public, however IPv6 wraps it', async (block) => {
  const [base, bits] = block.split('/') as [string, string];
  const first = Buffer.from(base.split('.').map(Number)).readUInt32BE();
  const property = fc.property(fc.nat(2 ** (32 - Number(bits)) - 1), (offset) => {
    const hex = (first + offset).toString(16).padStart(8, '0');
    const [dotted, groups] = [Buffer.from(hex, 'hex').join('.'), `${hex.slice(0, 4)}:${hex.slice(4)}`];
    const forms = [dotted, `::ffff:${dotted}`, `::ffff:${groups}`, `::${groups}`, `::ffff:0:${groups}`];
    expect([...forms, `64:ff9b::${groups}`, `2002:${groups}::1`].filter(isPublic)).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test('nor are the special addresses of IPv6', () => {
  const special = ['::', '::1', 'fe80::1', 'fe80::1%eth0', 'fec0::1', 'fc00::1', 'FD12::1', 'ff02::1', '100::1'];
  expect([...special, '2001::1', '2001:db8::1', '64:ff9b:1::1', '4000::1'].filter(isPublic)).toEqual([]);
});

test('the neighbours of those blocks are public', () => {
  const neighbours = [
    ...['9.255.255.255', '11.0.0.0', '100.63.255.255', '100.128.0.0', '172.15.255.255', '172.32.0.0', '192.169.0.0'],
    ...['223.255.255.255', '::ffff:11.0.0.1', '2003::1', '2a00::1'],
  ];
  expect(neighbours.filter((address) => !isPublic(address))).toEqual([]);
});
