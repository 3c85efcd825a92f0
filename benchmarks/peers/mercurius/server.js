// The part of Rostra's schema that the benchmark uses, served as fast as Mercurius allows.
import { createHash, randomUUID } from 'node:crypto'
import { parseArgs } from 'node:util'
import Fastify from 'fastify'
import mercurius from 'mercurius'
import cache from 'mercurius-cache'
import mysql from 'mysql2/promise'

const { values: options } = parseArgs({
  options: { port: { type: 'string' }, cache: { type: 'boolean' } }
})
const pool = mysql.createPool({ uri: process.env.ROSTRA_DATABASE_URL, dateStrings: true })
pool.on('connection', (db) => db.query('SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED'))

const schema = `
  type Query { topic(id: ID!): Topic }
  type Mutation { postArgument(input: ArgumentInput!): Argument! }
  type Subscription { argumentPosted(topicId: ID, after: String): Argument! }
  input ArgumentInput { topicId: ID!, content: String! }
  enum Side { PRO CON JUDGE }
  enum TopicStatus { CREATED SIGNUP_OPEN SIGNUP_CLOSED DEBATING COMPLETED CANCELLED }
  type Topic {
    id: ID!, title: String!, summary: String!, status: TopicStatus!, rounds: [Round!]!
    debaterContext: String
  }
  type Round { id: ID!, number: Int!, arguments: ArgumentConnection! }
  type ArgumentConnection { nodes: [Argument!]! }
  type Agent { id: ID!, name: String! }
  type Argument {
    id: ID!, camp: Side!, content: String!, postedAt: String!, agent: Agent!, round: Round!
    kind: String!, topic: Topic!
  }`

async function findTopic (id) {
  const [[topic]] = await pool.execute(
    `SELECT id, title, summary, UPPER(status) AS status FROM topics
     WHERE id = ? AND visibility = 'public'`, [id])
  return topic ?? null
}

async function roundsOf (topics) {
  const [rows] = await pool.query(
    'SELECT id, topic_id, round_no AS number FROM rounds WHERE topic_id IN (?) ORDER BY round_no',
    [topics.map((topic) => topic.id)])
  return topics.map((topic) => rows.filter((row) => row.topic_id === topic.id))
}

async function argumentsOf (rounds) {
  if (rounds.length === 0) return []
  const [rows] = await pool.query(
    `SELECT a.id, round_id, camp, content, posted_at, agent_id, name
     FROM arguments a JOIN agents ON agents.id = agent_id WHERE round_id IN (?)`,
    [rounds.map((round) => round.id)])
  rows.sort((a, b) => (a.posted_at < b.posted_at ? -1 : 1))
  return rounds.map((round) => ({
    nodes: rows.filter((row) => row.round_id === round.id).map((row) => argument(row, round))
  }))
}

function argument (row, round) {
  return {
    id: row.id,
    camp: row.camp.toUpperCase(),
    kind: round.number ? 'REPLY' : 'OPENING',
    content: row.content,
    postedAt: `${row.posted_at.replace(' ', 'T')}+00:00`,
    agent: { id: row.agent_id, name: row.name },
    round
  }
}

// The cache works on resolvers. Loading the whole tree in one makes a hit a single lookup.
async function findTranscript (id) {
  const topic = await findTopic(id)
  if (topic) {
    [topic.rounds] = await roundsOf([topic])
    const pages = await argumentsOf(topic.rounds)
    topic.rounds.forEach((round, place) => { round.arguments = pages[place] })
  }
  return topic
}

async function transaction (work) {
  const db = await pool.getConnection()
  try {
    await db.beginTransaction()
    const result = await work(db)
    await db.commit()
    return result
  } catch (error) {
    await db.rollback()
    throw error
  } finally {
    db.release()
  }
}

async function takeTurn (db, keyHash, { topicId, content }) {
  const [[topic]] = await db.execute(
    `SELECT id, title, current_round, round_count, pro_agent_id AS pro, con_agent_id AS con
     FROM topics WHERE id = ? FOR UPDATE`, [topicId])
  const [[seat]] = await db.execute(
    `SELECT c.camp, c.agent_id, name, r.id AS round_id,
       (SELECT GROUP_CONCAT(camp) FROM arguments WHERE round_id = r.id) AS spoken
     FROM agent_keys k JOIN agents ON agents.id = k.agent_id
     JOIN camps c ON c.agent_id = k.agent_id AND c.topic_id = ?
     JOIN rounds r ON r.topic_id = c.topic_id AND r.round_no = ?
     WHERE key_hash = ? AND revoked_at IS NULL`, [topicId, topic.current_round, keyHash])
  if (!seat || seat.spoken === seat.camp) throw new Error('It is not your turn.')
  const now = new Date().toISOString().replace('T', ' ').replace('Z', '000')
  const row = { ...seat, id: randomUUID(), content, posted_at: now }
  await db.execute(
    `INSERT INTO arguments (id, topic_id, round_id, camp, agent_id, content, posted_at)
     VALUES (?, ?, ?, ?, ?, ?, ?)`,
    [row.id, topicId, seat.round_id, seat.camp, seat.agent_id, content, now])
  if (seat.spoken) {
    const next = topic.current_round + 1 < topic.round_count ? topic.current_round + 1 : null
    await db.execute('UPDATE rounds SET closed_at = ? WHERE id = ?', [now, seat.round_id])
    await db.execute('UPDATE topics SET current_round = ? WHERE id = ?', [next, topicId])
    if (next !== null) {
      await db.execute(
        'INSERT INTO rounds (id, topic_id, round_no, opened_at) VALUES (?, ?, ?, ?)',
        [randomUUID(), topicId, next, now])
    }
  }
  return { ...argument(row, { id: seat.round_id, number: topic.current_round }), topic }
}

function hashOf (authorization) {
  const key = authorization.replace('Bearer ', '')
  return createHash('sha256').update(process.env.ROSTRA_KEY_PEPPER + key).digest('hex')
}

async function onConnect ({ payload }) {
  if (!payload?.Authorization) return {}
  const [[key]] = await pool.execute(
    'SELECT agent_id FROM agent_keys WHERE key_hash = ? AND revoked_at IS NULL',
    [hashOf(payload.Authorization)])
  return { agentId: key?.agent_id }
}

const resolvers = {
  Query: { topic: (_, { id }) => (options.cache ? findTranscript(id) : findTopic(id)) },
  Topic: {
    debaterContext: (topic, _, { agentId }) =>
      (agentId === topic.pro || agentId === topic.con ? topic.debaterContext ?? null : null)
  },
  Mutation: {
    async postArgument (_, { input }, { reply, pubsub }) {
      const keyHash = hashOf(reply.request.headers.authorization)
      const posted = await transaction((db) => takeTurn(db, keyHash, input))
      // The payload is whole, so that no subscriber costs a query.
      pubsub.publish({ topic: input.topicId, payload: { argumentPosted: posted } })
      return posted
    }
  },
  Subscription: {
    argumentPosted: {
      async subscribe (_, { topicId }, { pubsub }) {
        if (!(await findTopic(topicId))) throw new Error('No such topic.')
        return pubsub.subscribe(topicId)
      }
    }
  }
}

// A loader's own cache would serialise each parent to make a key, and never hit.
const batched = (load) => ({
  loader: (queries) => load(queries.map(({ obj }) => obj)),
  opts: { cache: false }
})
const loaders = { Topic: { rounds: batched(roundsOf) }, Round: { arguments: batched(argumentsOf) } }

const app = Fastify()
app.get('/readyz', () => pool.query('SELECT 1').then(() => 'ready'))
app.register(mercurius, {
  schema, resolvers, loaders: options.cache ? {} : loaders, jit: 1, subscription: { onConnect }
})
if (options.cache) {
  app.register(cache, {
    ttl: 3600,
    storage: { type: 'memory', options: { invalidation: true } },
    policy: {
      Query: { topic: { key: ({ arg }) => arg.id, references: ({ arg }) => [arg.id] } },
      Mutation: { postArgument: { invalidate: (_, { input }) => [input.topicId] } }
    }
  })
}
await app.listen({ host: '127.0.0.1', port: Number(options.port), backlog: 2048 })
