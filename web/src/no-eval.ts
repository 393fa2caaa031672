import { config } from 'zod';

// Otherwise zod tries `eval` as it makes a schema, which the content security policy reports.
config({ jitless: true });
