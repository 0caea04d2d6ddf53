export { loadSkill, type Skill } from './load-skill.js';
export { loadSkills } from './load-skills.js';
