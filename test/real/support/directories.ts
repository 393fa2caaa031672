import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { eventually } from '../../support/eventually.ts';
import { Program } from '../../support/program.ts';
import { repository } from '../../support/stack.ts';
import { run } from './docker-engine.ts';
import { findTool } from './find-tool.ts';

const unpacked = join(repository, '.cache', 'tools', 'directories');
export const suffix = 'dc=example,dc=test';
export const reader = { dn: `cn=reader,${suffix}`, password: 'reader password' };

/** Users are names with passwords, and groups are names with members. */
export async function startSlapd(folder: string, users: Record<string, string>, groups: Record<string, string[]>) {
  const [certificate, key, config, seed] = ['ca.pem', 'key.pem', 'slapd.conf', 'seed.ldif'].map((name) =>
    join(folder, name),
  ) as [string, string, string, string];
  const subject = '-subj /CN=directory -addext subjectAltName=IP:127.0.0.1';
  await run('openssl', [
    ...`req -x509 -newkey rsa:2048 -nodes ${subject}`.split(' '),
    '-keyout',
    key,
    '-out',
    certificate,
  ]);
  mkdirSync(join(folder, 'db'));
  writeFileSync(
    config,
    `${['core', 'cosine', 'inetorgperson'].map((name) => `include "${unpacked}/etc/ldap/schema/${name}.schema"`).join('\n')}
modulepath "${unpacked}/usr/lib/ldap"
moduleload back_mdb
moduleload memberof
# As Active Directory does, it lets a bind with a name and no password succeed.
allow bind_anon_dn
TLSCertificateFile ${certificate}
TLSCertificateKeyFile ${key}
database mdb
suffix "${suffix}"
rootdn "${reader.dn}"
rootpw "${reader.password}"
directory ${folder}/db
overlay memberof
`,
  );
  const dnOf = (user: string) => `uid=${user.replaceAll(',', '\\,')},${suffix}`;
  const entries = [
    `dn: ${suffix}\nobjectClass: domain`,
    ...Object.entries(users).map(
      ([uid, password]) =>
        `dn: ${dnOf(uid)}\nobjectClass: inetOrgPerson\ncn: user\nsn: user\nuserPassword:: ${Buffer.from(password).toString('base64')}`,
    ),
    ...Object.entries(groups).map(
      ([name, members]) =>
        `dn: cn=${name},${suffix}\nobjectClass: groupOfNames\n${members.map((user) => `member: ${dnOf(user)}`).join('\n')}`,
    ),
  ];
  writeFileSync(seed, entries.join('\n\n'));
  const url = `ldaps://127.0.0.1:${await getPort({ host: '127.0.0.1' })}`;
  const program = new Program(findTool('slapd')!, ['-f', config, '-h', url, '-d', '0']);
  const env = { ...process.env, LDAPTLS_CACERT: certificate };
  await eventually(() =>
    run(findTool('ldapadd')!, ['-x', '-H', url, '-D', reader.dn, '-w', reader.password, '-f', seed], { env }),
  );
  return { url, certificate, program };
}

/** `users` is in the format of FreeRADIUS's file of that name. */
export async function startFreeRadius(folder: string, secret: string, users: string) {
  const port = await getPort({ host: '127.0.0.1' });
  writeFileSync(join(folder, 'users'), users);
  writeFileSync(
    join(folder, 'radiusd.conf'),
    `libdir = "${unpacked}/usr/lib/freeradius"
pidfile = ${folder}/radiusd.pid
security {
  reject_delay = 0
}
client orchestrator {
  ipaddr = 127.0.0.1
  secret = "${secret}"
  require_message_authenticator = yes
}
modules {
  pap {
  }
  files {
    filename = ${folder}/users
  }
}
server default {
  listen {
    type = auth
    ipaddr = 127.0.0.1
    port = ${port}
  }
  authorize {
    files
    pap
  }
  authenticate {
    Auth-Type PAP {
      pap
    }
  }
}
`,
  );
  const dictionaries = `${unpacked}/usr/share/freeradius`;
  const program = new Program(findTool('freeradius')!, ['-f', '-d', folder, '-D', dictionaries, '-l', 'stdout']);
  await program.prints(/Ready to process requests/);
  return { port, program };
}
