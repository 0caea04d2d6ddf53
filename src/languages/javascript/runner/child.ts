// Loaded through NODE_OPTIONS by each Node that a tool starts, where a cell has no /proc of its own.
import { mendMemoryUsage } from './memory-usage.js';

mendMemoryUsage();
