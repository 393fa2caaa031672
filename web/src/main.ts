import './no-eval.ts';
import '@fontsource-variable/inter/index.css';
import '@fontsource-variable/jetbrains-mono/index.css';
import './styles/tokens.css';
import './styles/base.css';
import './styles/controls.css';
import './styles/forms.css';
import './styles/code.css';
import { mount } from 'svelte';
import App from './App.svelte';

mount(App, { target: document.body });
