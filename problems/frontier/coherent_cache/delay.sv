// Three short stages. The lookup gives a request its way in the cycle in which it arrives, so serving it takes only a
// choice by age. Misses and probes are decided a cycle after their lookup, and what can't go yet is looked up again.
// The price: three comparators on each tag, probes that may wait 32 cycles, and one new line on its way for each set.
module coherent_cache #(
  parameter int SETS = 8
) (
  input  logic                    clk,
  input  logic                    rst,
  input  logic                    req_valid,
  input  logic [2:0]              req_id,
  input  logic [2:0]              req_op,
  input  logic [11:0]             req_line,
  input  logic [1:0]              req_word,
  input  logic [3:0]              req_mask,
  input  logic [31:0]             req_data,
  output logic                    rsp_valid,
  output logic [2:0]              rsp_id,
  output logic [31:0]             rsp_data,
  output logic                    ram_en,
  output logic [3:0]              ram_we,
  output logic [$clog2(SETS)+2:0] ram_addr,
  output logic [31:0]             ram_wdata,
  input  logic [31:0]             ram_rdata,
  output logic                    a_valid,
  input  logic                    a_ready,
  output logic [1:0]              a_param,
  output logic [1:0]              a_source,
  output logic [11:0]             a_line,
  input  logic                    b_valid,
  output logic                    b_ready,
  input  logic [1:0]              b_param,
  input  logic [11:0]             b_line,
  output logic                    c_valid,
  input  logic                    c_ready,
  output logic [2:0]              c_opcode,
  output logic [2:0]              c_param,
  output logic [1:0]              c_source,
  output logic [11:0]             c_line,
  output logic [31:0]             c_data,
  input  logic                    d_valid,
  output logic                    d_ready,
  input  logic [2:0]              d_opcode,
  input  logic [1:0]              d_param,
  input  logic [1:0]              d_source,
  input  logic [1:0]              d_sink,
  input  logic [31:0]             d_data,
  output logic                    e_valid,
  input  logic                    e_ready,
  output logic [1:0]              e_sink
);
  localparam int INDEX = $clog2(SETS);
  localparam int SLOTS = 2 * SETS;

  localparam logic [2:0] LOAD = 3'd0, STORE = 3'd1, LR = 3'd2, SC = 3'd3, ADD = 3'd5, AND = 3'd6, MAXU = 3'd7;
  localparam logic [2:0] T_TO_B = 3'd0, T_TO_N = 3'd1, B_TO_N = 3'd2, T_TO_T = 3'd3, B_TO_B = 3'd4, N_TO_N = 3'd5;

  function automatic logic [2:0] encode(input logic [7:0] one_hot);
    encode = {|(one_hot & 8'hf0), |(one_hot & 8'hcc), |(one_hot & 8'haa)};
  endfunction

  // ---------------------------------------------------------------- State
  // The requests, by ID. A checked one has a way. If it is also pending, it waits for a Grant to that way. An ordered
  // one waits until it is in turn: until no older request but LOADs is left.
  logic [7:0] waiting_q, checked_q, pending_q, way_q, ordered_q, in_turn_q, writes_q;

  // The lines, by slot: {set, way}. `owned_q` and `dirty_q` are cleared when a slot is given to a new line.
  logic [SLOTS-1:0] valid_q, owned_q, dirty_q;
  logic [SETS-1:0]  recent_q;

  // The misses, by source. An Acquire and the Release of its victim share one, and sources are used in rotation.
  logic [3:0] acquiring_q, releasing_q, source_q;
  logic       a_full_q, c_full_q, c_unread_q, c_last_q, spare_q;
  logic [1:0] beat_q, readout_q, sent_q;

  logic           reserved_q, holding_q, sc_fails_q, lr_served_q;
  logic [INDEX:0] reserved_slot_q;
  logic [3:0]     window_q;

  // `owed_q`: a Grant has come since the oldest request became the oldest. `due_q`: a probe has waited long enough.
  logic       owed_q, due_q, modify_q, ram_busy_q, passing_q, dirties_q;
  logic [4:0] tick_q;

  logic [INDEX+2:0] write_addr_q;

  // ---------------------------------------------------------------- The request table
  wire [7:0]  arriving = req_valid ? 8'd1 << req_id : 8'd0;
  wire [7:0]  is_load, is_store, is_lr, is_sc, is_atomic;
  wire [2:0]  op    [8];
  wire [11:0] line  [8];
  wire [1:0]  word  [8];
  wire [31:0] data  [8];
  wire [7:0]  lane  [4];
  wire [7:0]  older [8];

  for (genvar i = 0; i < 8; i++) begin : g_entry
    logic [2:0]  op_q;
    logic [3:0]  kind_q, mask_q;
    logic [11:0] line_q;
    logic [1:0]  word_q;
    logic [31:0] data_q;
    wire         entry_clk;

    clock_gate gate (.clk, .enable(arriving[i]), .gated(entry_clk));

    always_ff @(posedge entry_clk) begin
      {op_q, line_q, word_q, mask_q, data_q} <= {req_op, req_line, req_word, req_mask, req_data};
      kind_q <= {req_op == SC, req_op == LR, req_op == STORE, req_op == LOAD};
    end

    assign op[i]        = op_q;
    assign line[i]      = line_q;
    assign word[i]      = word_q;
    assign data[i]      = data_q;
    assign is_atomic[i] = op_q[2];
    assign {is_sc[i], is_lr[i], is_store[i], is_load[i]} = kind_q;
    for (genvar b = 0; b < 4; b++) begin : g_lane
      assign lane[b][i] = mask_q[b];
    end
  end

  // `older[i][j]`: j came before i.
  for (genvar i = 0; i < 8; i++) begin : g_age
    logic [7:0] older_q;
    always_ff @(posedge clk) older_q <= arriving[i] ? 8'hff : older_q & ~arriving;
    assign older[i] = older_q & ~(8'd1 << i);
  end

  // The turn is the oldest request other than a LOAD, the only one that can write.
  wire [7:0] unchecked = waiting_q & ~checked_q;
  wire [7:0] turn      = writes_q & in_turn_q;
  wire [7:0] next_sc   = turn & is_sc;
  wire       lr_next   = (turn & is_lr) != 8'd0;
  wire [7:0] head, next_in_turn;

  for (genvar i = 0; i < 8; i++) begin : g_order
    assign head[i]         = waiting_q[i] && (older[i] & waiting_q) == 8'd0;
    assign next_in_turn[i] = (older[i] & writes_q & ~in_turn_q) == 8'd0;
  end

  // ---------------------------------------------------------------- The choice of the next lookup
  // Only the oldest unchecked request is tried again, unless an SC may have to get past it: then all are, in a scan.
  // A key is {LOAD, SC, word, line}. The names that start with `m_` belong to the decision stage.
  logic [7:0]      tried_q, retry_q, before_retry_q, retry_same_q, m_entry_q;
  logic [15:0]     retry_key_q;
  logic [SETS-1:0] retry_set_q;
  logic            probe_turn_q, steal_q, m_probe_q, m_upgrade_q, m_new_q;

  wire [7:0]       untried = unchecked & ~tried_q;
  wire [7:0]       ahead, passed;
  wire [SETS+23:0] next_key;

  for (genvar i = 0; i < 8; i++) begin : g_key
    logic [7:0] same_q;  // the older requests to the same word
    always_ff @(posedge clk) same_q <= arriving[i] ? passed : same_q & waiting_q;
    assign ahead[i] = (older[i] & untried) == 8'd0;
    wire [11:0]      own_line = line[i];
    wire [SETS-1:0]  own_set  = SETS'(1) << own_line[INDEX-1:0];
    wire [SETS+23:0] own      = {own_set, same_q & waiting_q, is_load[i], is_sc[i], word[i], own_line}
                                & {(SETS+24){untried[i] && ahead[i]}};
  end

  assign next_key = g_key[0].own | g_key[1].own | g_key[2].own | g_key[3].own
                  | g_key[4].own | g_key[5].own | g_key[6].own | g_key[7].own;

  // A probe leaves every other cycle to the requests. An unbroken stream of arrivals loses the lookup now and then.
  wire stalled    = (head & ~(checked_q & pending_q)) == 8'd0;
  wire probe_next = b_valid && !b_ready && !m_probe_q && !c_full_q && tick_q[0] && (due_q || stalled);
  wire may_steal  = due_q ? tick_q[2] : req_valid && tick_q[3:0] == 4'd14;

  wire for_arrival = req_valid && !steal_q;
  wire for_probe   = !for_arrival && probe_turn_q;
  wire for_retry   = !for_arrival && !probe_turn_q;

  wire [7:0] retried  = retry_q & unchecked & {8{for_retry}};
  wire [7:0] admitted = arriving & {8{!steal_q}};
  wire [7:0] checking = retried | admitted;
  wire       retries  = for_retry && (retry_q & unchecked) != 8'd0;

  always_ff @(posedge clk) begin
    retry_q        <= untried & ahead;
    before_retry_q <= waiting_q & ahead & ~untried;
    retry_key_q    <= next_key[15:0];
    retry_set_q    <= next_key[24+:SETS];
    retry_same_q   <= next_key[23:16];
    tried_q        <= holding_q && untried != 8'd0 ? (tried_q | retried) & unchecked : 8'd0;
    probe_turn_q   <= waiting_q == 8'd0 || probe_next;
    steal_q        <= may_steal && (probe_next || untried != 8'd0) && !rst;
  end

  // ---------------------------------------------------------------- Channel D
  wire [INDEX:0] target [4];

  wire           d_taken    = d_valid && d_ready;
  wire           refill     = d_taken && d_opcode[0];
  wire           grant_ends = d_taken && !d_opcode[1] && (!d_opcode[0] || beat_q == 2'd3);
  wire [3:0]     d_one_hot  = 4'd1 << d_source;
  wire [3:0]     still_open = acquiring_q & ~(d_one_hot & {4{grant_ends}});
  wire [INDEX:0] grant_slot = target[d_source];

  assign d_ready = !ram_busy_q && !spare_q;

  // ---------------------------------------------------------------- The lookup
  // An arrival, a retry and a probe each have their own comparators. The results of one of them are used.
  localparam int ARRIVAL = 0, RETRY = 1, PROBE = 2;

  logic [11:0]    m_line_q;
  logic           m_load_q;
  wire [11:INDEX] tag [SLOTS];
  wire [11:0]     miss_line [4];
  wire [3:0]      miss_way, miss_wants_t;
  wire [SETS-1:0] valid0, valid1, owned0, owned1;

  wire [INDEX-1:0] m_set = m_line_q[INDEX-1:0];

  for (genvar s = 0; s < SETS; s++) begin : g_set
    assign {valid1[s], valid0[s]} = valid_q[2*s+:2];
    assign {owned1[s], owned0[s]} = owned_q[2*s+:2];
  end

  for (genvar p = 0; p < 3; p++) begin : g_port
    wire [15:0] key = p == ARRIVAL ? {req_op == LOAD, req_op == SC, req_word, req_line}
                    : p == RETRY ? retry_key_q : {4'd0, b_line};

    wire             load    = key[15];
    wire             sc      = key[14];
    wire [INDEX-1:0] index   = key[INDEX-1:0];
    wire [11:INDEX]  key_tag = key[11:INDEX];
    wire [7:0]       earlier = p == RETRY ? waiting_q & before_retry_q : waiting_q;
    wire [SETS-1:0]  in_set  = p == RETRY ? retry_set_q : SETS'(1) << index;
    wire [SETS-1:0]  match0, match1;
    wire [7:0]       same_set, same_line, same_word;
    wire [3:0]       miss_in_set, own_miss;

    for (genvar s = 0; s < SETS; s++) begin : g_tags
      assign match0[s] = tag[2*s] == key_tag;
      assign match1[s] = tag[2*s+1] == key_tag;
    end

    for (genvar i = 0; i < 8; i++) begin : g_requests
      wire [11:0] own = line[i];
      assign same_set[i]  = waiting_q[i] && own[INDEX-1:0] == index;
      assign same_line[i] = waiting_q[i] && own == key[11:0];
      assign same_word[i] = p == RETRY ? waiting_q[i] && retry_same_q[i] : waiting_q[i] && {word[i], own} == key[13:0];
    end

    for (genvar m = 0; m < 4; m++) begin : g_misses
      wire [11:0] own = miss_line[m];
      assign miss_in_set[m] = own[INDEX-1:0] == index;
      assign own_miss[m]    = acquiring_q[m] && own == key[11:0];
    end

    wire [SETS-1:0] usable0 = in_set & valid0 & (owned0 | {SETS{load}});
    wire [SETS-1:0] usable1 = in_set & valid1 & (owned1 | {SETS{load}});

    wire [1:0] hit   = {|(match1 & (in_set & valid1)), |(match0 & (in_set & valid0))};
    wire [1:0] hit_t = {|(match1 & (in_set & valid1 & owned1)), |(match0 & (in_set & valid0 & owned0))};
    wire       has_b = hit != 2'd0;
    wire       has_t = hit_t != 2'd0;
    wire       way   = hit[1] || (own_miss & miss_way) != 4'd0;

    wire permitted = (match1 & usable1 | match0 & usable0) != '0;
    wire joins     = !sc && (own_miss & (miss_wants_t | {4{load}})) != 4'd0;
    wire lone_sc   = sc && (earlier & writes_q) == 8'd0 && same_word == 8'd0;
    wire passes    = (same_word & unchecked) == 8'd0 && (permitted || joins) || lone_sc;
    wire waits     = !(load && has_b) && !sc && (own_miss & still_open) != 4'd0;
    wire ordered   = !load || same_word != 8'd0;

    // Misses start in order. A new line waits for the older requests and the open transactions of its set.
    wire in_order = !sc && (earlier & unchecked) == 8'd0 && !due_q;
    wire upgrade  = in_order && !load && own_miss == 4'd0;
    wire new_line = in_order && (miss_in_set & (acquiring_q | releasing_q)) == 4'd0 && (earlier & same_set) == 8'd0;
    wire follows  = key[11:0] == m_line_q && (load || !m_load_q) && (same_word & unchecked & ~m_entry_q) == 8'd0;
    wire writers  = (same_set & checked_q & writes_q) != 8'd0;
    wire in_m_set = index == m_set;

    wire [19:0] found = {key[11:0], load, hit[1], has_b, has_t, valid_q[2*index+:2], recent_q[index],
                         reserved_q && !lr_next && reserved_slot_q[INDEX:1] == index};
  end

  // A LOAD behind STOREs to its word has one chance to pass them, in the cycle after it arrives.
  wire [3:0] covered;

  assign passed = g_port[ARRIVAL].same_word;

  for (genvar b = 0; b < 4; b++) begin : g_covered
    assign covered[b] = (passed & lane[b]) != 8'd0;
  end

  wire forwards = for_arrival && req_op == LOAD && !passing_q && passed != 8'd0 && (passed & ~is_store) == 8'd0
                  && (g_port[ARRIVAL].has_b || (req_mask & ~covered) == 4'd0);

  // ---------------------------------------------------------------- The decision on a miss or a probe
  logic [1:0]  m_valid_q;
  logic        m_way_q, m_has_b_q, m_has_t_q, m_used_q, m_released_q, m_writers_q, m_owed_q, m_paired_q;
  logic        m_reader_q, m_to_n_q, m_to_t_q, m_follows_q, m_recent_q, m_reserved_set_q, retags_q, a_way_q;

  wire set_full = m_valid_q == 2'b11;
  wire victim   = !set_full ? m_valid_q[0] : m_reserved_set_q && holding_q ? !reserved_slot_q[0] : !m_recent_q;
  wire m_way    = m_has_b_q ? m_way_q : victim;

  wire c_free   = !c_full_q || c_last_q && c_ready;
  wire a_free   = !a_full_q || a_ready;
  wire may_miss = ((acquiring_q | releasing_q) & source_q) == 4'd0 && a_free && !c_unread_q && !spare_q
                  && (!e_valid || e_ready);

  // A new line takes its set's ways from the younger requests, and evicts once none of them can write.
  wire set_free  = may_miss && m_new_q && !m_has_b_q;
  wire displaces = set_free && set_full && c_free;
  wire evicts    = displaces && !m_writers_q;
  wire allocates = evicts || set_free && !set_full;
  wire acquires  = allocates || may_miss && m_upgrade_q && m_has_b_q && !m_has_t_q;

  // A probe leaves the line to the oldest request after a Grant, and to the SC of an LR.
  wire on_reserved = m_reserved_set_q && m_way == reserved_slot_q[0];
  wire kept        = m_has_b_q && (m_owed_q && (m_reader_q || m_has_t_q)
                                   || m_paired_q && m_reserved_set_q && m_way_q == reserved_slot_q[0]);
  wire answers     = m_probe_q && c_free && !m_released_q && !kept && !lr_served_q;
  wire sends       = answers || evicts;
  wire gives_up    = answers && m_has_b_q || evicts;
  wire unchecks    = displaces || answers && m_has_b_q && !m_to_t_q;

  wire [1:0] just_written = dirties_q && write_addr_q[INDEX+2:3] == m_set ? 2'd1 << write_addr_q[2] : 2'd0;
  wire [1:0] m_dirty      = dirty_q[2*m_set+:2] | just_written;
  wire [1:0] m_owned      = owned_q[2*m_set+:2];
  wire       out_dirty    = (m_has_b_q || !m_probe_q) && m_dirty[m_way];
  wire       with_data    = sends && out_dirty;

  // What this stage changes makes the lookup behind it stale.
  wire       arrival_stale = unchecks && g_port[ARRIVAL].in_m_set;
  wire       retry_stale   = unchecks && g_port[RETRY].in_m_set;
  wire       goes_on       = !answers && !acquires && !rst;
  wire [7:0] on_probed     = g_port[PROBE].same_line;

  always_ff @(posedge clk) begin
    {m_line_q, m_load_q, m_way_q, m_has_b_q, m_has_t_q, m_valid_q, m_recent_q, m_reserved_set_q} <=
        for_arrival ? g_port[ARRIVAL].found : probe_turn_q ? g_port[PROBE].found : g_port[RETRY].found;
    m_probe_q    <= goes_on && for_probe && b_valid && !b_ready;
    m_upgrade_q  <= goes_on && (for_arrival && g_port[ARRIVAL].upgrade || retries && g_port[RETRY].upgrade);
    m_new_q      <= goes_on && (for_arrival && g_port[ARRIVAL].new_line || retries && g_port[RETRY].new_line);
    m_follows_q  <= for_arrival && g_port[ARRIVAL].follows;
    m_writers_q  <= for_arrival ? g_port[ARRIVAL].writers : g_port[RETRY].writers;
    m_entry_q    <= checking;
    m_used_q     <= for_arrival || retries;
    m_released_q <= (g_port[PROBE].miss_in_set & releasing_q) != 4'd0;
    m_owed_q     <= owed_q && (on_probed & head) != 8'd0;
    m_reader_q   <= (head & is_load) != 8'd0;
    m_paired_q   <= window_q != 4'd0 || (on_probed & next_sc) != 8'd0;
    m_to_n_q     <= !for_probe || b_param[1];
    m_to_t_q     <= for_probe && b_param == 2'd0;
  end

  // ---------------------------------------------------------------- The request that is served
  logic [7:0] last_q, sources_q, yields_q;

  // Nothing writes while a probe is decided. An LR lets one that is due go first, or a loop of LRs could starve it.
  always_ff @(posedge clk) begin
    yields_q <= writes_q & {8{for_probe && b_valid}} | arriving & {8{due_q && req_op == LR}}
              | writes_q & is_lr & {8{due_q}} & ~(head & {8{owed_q}});
  end

  wire [7:0] ready = checked_q & ~pending_q & (in_turn_q | ~ordered_q) & ~yields_q;
  wire [7:0] first_ready, filling, on_beat, on_reserved_slot;

  for (genvar i = 0; i < 8; i++) begin : g_pick
    wire [11:0]      own_line = line[i];
    wire [INDEX+2:0] address  = {own_line[INDEX-1:0], way_q[i], word[i]};
    wire [INDEX+2:0] chosen   = address & {(INDEX+3){first_ready[i]}};
    wire [INDEX+2:0] passer   = address & {(INDEX+3){last_q[i]}};
    wire [INDEX+41:0] writer  = {op[i], lane[3][i], lane[2][i], lane[1][i], lane[0][i], address, data[i]}
                                & {(INDEX+42){turn[i]}};
    assign first_ready[i]      = ready[i] && (older[i] & ready) == 8'd0;
    wire [3:0] filled_by;
    for (genvar m = 0; m < 4; m++) begin : g_source
      assign filled_by[m] = address[INDEX+2:2] == target[m];
    end
    assign filling[i]          = (filled_by & d_one_hot) != 4'd0;
    assign on_beat[i]          = filling[i] && word[i] == beat_q && (is_load[i] || is_store[i]);
    assign on_reserved_slot[i] = address[INDEX+2:2] == reserved_slot_q;
  end

  wire [2:0]       turn_op;
  wire [3:0]       turn_mask;
  wire [INDEX+2:0] turn_addr;
  wire [31:0]      turn_data;

  assign {turn_op, turn_mask, turn_addr, turn_data} = g_pick[0].writer | g_pick[1].writer | g_pick[2].writer
      | g_pick[3].writer | g_pick[4].writer | g_pick[5].writer | g_pick[6].writer | g_pick[7].writer;

  wire [INDEX+2:0] ready_addr  = g_pick[0].chosen | g_pick[1].chosen | g_pick[2].chosen | g_pick[3].chosen
                               | g_pick[4].chosen | g_pick[5].chosen | g_pick[6].chosen | g_pick[7].chosen;
  wire [INDEX+2:0] passer_addr = g_pick[0].passer | g_pick[1].passer | g_pick[2].passer | g_pick[3].passer
                               | g_pick[4].passer | g_pick[5].passer | g_pick[6].passer | g_pick[7].passer;

  // A refill has the RAM first, and serves the oldest request as its word passes.
  wire       reads_out = c_unread_q && !ram_busy_q && !refill;
  wire       ram_free  = !ram_busy_q && !refill && !c_unread_q;
  wire       by_age    = ram_free && !passing_q;
  wire [7:0] beat_pick = head & checked_q & pending_q & on_beat & {8{refill}};
  wire [7:0] age_pick  = first_ready & {8{by_age}};
  wire [7:0] pick      = beat_pick | age_pick | last_q & {8{ram_free && passing_q}};

  // The requests in turn are the turn and the LOADs before it, so the turn's fate needs no age matrix.
  wire [7:0] able        = checked_q & ~pending_q & in_turn_q;
  wire       turn_goes   = by_age && (able & writes_q & ~yields_q) != 8'd0 && (able & ~writes_q) == 8'd0;
  wire       succeeds    = reserved_q && !sc_fails_q && (next_sc & on_reserved_slot) != 8'd0;
  wire       beat_stores = (beat_pick & is_store) != 8'd0;
  wire       stores      = turn_goes && ((turn & is_store) != 8'd0 || succeeds);
  wire       modifies    = turn_goes && (turn & is_atomic) != 8'd0;
  wire       reserves    = turn_goes && lr_next;
  wire       closes      = turn_goes && next_sc != 8'd0;
  wire       turn_ends   = turn_goes || beat_stores;
  wire       head_goes   = beat_pick != 8'd0 || by_age && (head & ready) != 8'd0;

  // A LOAD that passes STOREs takes each byte from the youngest one that has it.
  wire [3:0]  supplied;
  wire [31:0] forwarded;

  for (genvar b = 0; b < 4; b++) begin : g_forward
    wire [7:0] writers = sources_q & lane[b];
    for (genvar i = 0; i < 8; i++) begin : g_writer
      wire        youngest = writers[i] && (writers & ~older[i] & ~(8'd1 << i)) == 8'd0;
      wire [31:0] whole    = data[i];
      wire [7:0]  own      = whole[8*b+:8] & {8{youngest}};
    end
    assign supplied[b]       = writers != 8'd0;
    assign forwarded[8*b+:8] = g_writer[0].own | g_writer[1].own | g_writer[2].own | g_writer[3].own
                             | g_writer[4].own | g_writer[5].own | g_writer[6].own | g_writer[7].own;
  end

  // ---------------------------------------------------------------- The RAM and the response
  logic [31:0] operand_q, held_q;
  logic [3:0]  from_held_q;
  logic        was_sc_q, sc_failed_q, adds_q, ands_q, maxes_q, c_way_q;

  // Kogge-Stone carries for ADD. MAXU writes only if its operand is the greater.
  for (genvar n = 0; n <= 5; n++) begin : g_prefix
    wire [31:0] makes, keeps, above, not_below;
    if (n == 0) begin : g_bits
      assign makes     = operand_q & ram_rdata;
      assign keeps     = operand_q | ram_rdata;
      assign above     = operand_q & ~ram_rdata;
      assign not_below = operand_q | ~ram_rdata;
    end else begin : g_groups
      localparam int SPAN = 1 << (n - 1);
      assign makes     = g_prefix[n-1].makes | g_prefix[n-1].keeps & g_prefix[n-1].makes << SPAN;
      assign keeps     = g_prefix[n-1].keeps & g_prefix[n-1].keeps << SPAN;
      assign above     = g_prefix[n-1].above | g_prefix[n-1].not_below & g_prefix[n-1].above << SPAN;
      assign not_below = g_prefix[n-1].not_below & g_prefix[n-1].not_below << SPAN;
    end
  end

  wire [31:0] sum      = operand_q ^ ram_rdata ^ g_prefix[5].makes << 1;
  wire [31:0] above    = g_prefix[5].above;
  wire [31:0] modified = adds_q ? sum : operand_q & (ram_rdata | {32{!ands_q}});

  wire reading_out = reads_out || readout_q != 2'd0;

  assign ram_en   = modify_q ? !maxes_q || above[31] : ram_busy_q || refill || c_unread_q || passing_q || ready != 8'd0;
  assign ram_we   = {4{modify_q || refill}} | turn_mask & {4{stores}};
  assign ram_addr = by_age ? ready_addr
                  : modify_q ? write_addr_q
                  : refill ? {grant_slot, beat_q}
                  : ram_free ? passer_addr : {c_line[INDEX-1:0], c_way_q, readout_q};

  for (genvar b = 0; b < 4; b++) begin : g_lanes
    wire from_d = refill && (beat_pick & is_store & lane[b]) == 8'd0;
    assign ram_wdata[8*b+:8] = modify_q ? modified[8*b+:8] : from_d ? d_data[8*b+:8] : turn_data[8*b+:8];
    assign rsp_data[8*b+:8]  = from_held_q[b] ? held_q[8*b+:8]
                             : was_sc_q ? 8'(b == 0 && sc_failed_q) : ram_rdata[8*b+:8];
  end

  always_ff @(posedge clk) begin
    rsp_valid    <= (beat_pick != 8'd0 || ram_free && (passing_q || ready != 8'd0)) && !rst;
    rsp_id       <= refill ? encode(head) : passing_q ? encode(last_q) : encode(first_ready);
    held_q       <= refill ? d_data : forwarded;
    from_held_q  <= {4{refill}} | supplied & {4{passing_q}};
    was_sc_q     <= closes;
    sc_failed_q  <= !succeeds;
    operand_q    <= turn_data;
    write_addr_q <= turn_addr;
    adds_q       <= turn_op == ADD;
    ands_q       <= turn_op == AND;
    maxes_q      <= turn_op == MAXU;
    modify_q     <= modifies && !rst;
    ram_busy_q   <= (modifies || reading_out && readout_q != 2'd3) && !rst;
    dirties_q    <= beat_stores || stores || modifies;
  end

  // ---------------------------------------------------------------- Progress of the requests
  wire [7:0] in_m_set;
  for (genvar i = 0; i < 8; i++) begin : g_m_set
    wire [11:0] own = line[i];
    assign in_m_set[i] = waiting_q[i] && own[INDEX-1:0] == m_set;
  end

  // A request right behind a miss to its own line shares that miss.
  wire       shares    = m_follows_q && retags_q;
  wire [7:0] missed    = m_entry_q & {8{acquires || shares}};
  wire [7:0] passed_on = admitted & {8{g_port[ARRIVAL].passes && !arrival_stale}}
                       | retried & {8{g_port[RETRY].passes && !retry_stale}};
  wire [7:0] stays     = checked_q & ~(in_m_set & {8{unchecks}});
  wire [7:0] turn_next = turn_ends ? next_in_turn & ~arriving | arriving & {8{(writes_q & ~in_turn_q) == 8'd0}}
                                   : in_turn_q & ~arriving | arriving & {8{writes_q == 8'd0}};

  always_ff @(posedge clk) begin
    waiting_q <= waiting_q & ~pick | arriving;
    writes_q  <= writes_q & ~pick | arriving & {8{req_op != LOAD}};
    in_turn_q <= turn_next;
    checked_q <= (stays | missed | passed_on) & ~pick;
    pending_q <= missed | admitted & {8{g_port[ARRIVAL].waits}} | retried & {8{g_port[RETRY].waits}}
               | checked_q & pending_q & ~(filling & {8{grant_ends}});
    way_q     <= missed & {8{shares ? a_way_q : m_way}} | ~missed & (way_q & ~checking
               | admitted & {8{g_port[ARRIVAL].way}} | retried & {8{g_port[RETRY].way}});
    ordered_q <= ordered_q & ~checking | admitted & {8{g_port[ARRIVAL].ordered}}
               | retried & {8{g_port[RETRY].ordered}};
    passing_q <= forwards && !arrival_stale;
    last_q    <= arriving;
    sources_q <= passed;
    owed_q    <= grant_ends || owed_q && !head_goes;
    if (rst) {waiting_q, writes_q, checked_q, passing_q, owed_q} <= '0;
  end

  // The count stops while a ProbeAck is on C, so that an eviction gets its turn however slow C is.
  always_ff @(posedge clk) begin
    b_ready <= answers;
    due_q   <= due_q || b_valid && tick_q == 5'd31;
    if (!c_full_q || c_opcode[1]) tick_q <= tick_q + 5'd1;
    if (!b_valid && unchecked == 8'd0) tick_q <= 5'd0;
    if (rst || b_ready) {b_ready, due_q, tick_q} <= '0;
  end

  // ---------------------------------------------------------------- The reservation
  // Once an LR has the turn, no SC can use the old reservation, so the new one is set up before the LR is served.
  always_ff @(posedge clk) begin
    reserved_q  <= reserves || reserved_q && !lr_next && !closes && !(gives_up && on_reserved && !m_to_t_q);
    window_q    <= {4{lr_next}} | window_q - 4'(window_q != 4'd0);
    holding_q   <= reserved_q && (window_q != 4'd0 || next_sc != 8'd0);
    sc_fails_q  <= for_arrival && g_port[ARRIVAL].lone_sc && !g_port[ARRIVAL].has_t
                   || retries && g_port[RETRY].lone_sc && !g_port[RETRY].has_t || sc_fails_q && !closes;
    lr_served_q <= reserves;
    if (lr_next) reserved_slot_q <= turn_addr[INDEX+2:2];
    if (rst) {reserved_q, window_q, holding_q, sc_fails_q} <= '0;
  end

  // ---------------------------------------------------------------- The tags
  wire [SLOTS-1:0] m_slot  = SLOTS'(1) << {m_set, m_way};
  wire [SLOTS-1:0] lowered = gives_up || allocates ? m_slot : '0;
  wire [SLOTS-1:0] raised  = grant_ends ? SLOTS'(1) << grant_slot : '0;
  wire [SLOTS-1:0] written = dirties_q ? SLOTS'(1) << write_addr_q[INDEX+2:2] : '0;

  // A tag is first needed when its Grant ends, so it is copied from channel A's register a cycle after the miss.
  logic [11:INDEX] tag_q [SLOTS];

  for (genvar s = 0; s < SLOTS; s++) begin : g_tag
    assign tag[s] = tag_q[s];
  end

  always_ff @(posedge clk) begin
    valid_q  <= rst ? '0 : valid_q & ~(lowered & {SLOTS{m_to_n_q}}) | raised;
    owned_q  <= owned_q & ~(lowered & {SLOTS{!m_to_t_q}}) | raised & {SLOTS{!d_param[0]}};
    dirty_q  <= (dirty_q | written) & ~lowered;
    retags_q <= allocates;
    a_way_q  <= m_way;
    if (retags_q) tag_q[{a_line[INDEX-1:0], a_way_q}] <= a_line[11:INDEX];
    if (retags_q) recent_q[a_line[INDEX-1:0]] <= a_way_q;
    if (m_used_q && m_has_b_q) recent_q[m_set] <= m_way_q;
  end

  // ---------------------------------------------------------------- Channels A and E
  // A free source follows the decision stage, so that the decision itself enables little.
  for (genvar m = 0; m < 4; m++) begin : g_miss
    logic [11:0] line_q;
    logic        way_q, wants_t_q;
    always_ff @(posedge clk) begin
      if (!acquiring_q[m] && !releasing_q[m]) {line_q, way_q, wants_t_q} <= {m_line_q, m_way, !m_load_q};
    end
    assign target[m]       = {line_q[INDEX-1:0], way_q};
    assign miss_line[m]    = line_q;
    assign miss_way[m]     = way_q;
    assign miss_wants_t[m] = wants_t_q;
  end

  // An Acquire is held back until its victim is being read out, so that the refill can't overtake that.
  assign a_valid = a_full_q && !(c_unread_q && c_opcode[1]);

  logic [1:0] spare_sink_q;
  wire  [1:0] source = {source_q[3] || source_q[2], source_q[3] || source_q[1]};

  always_ff @(posedge clk) begin
    if (!a_full_q || a_valid && a_ready) begin
      a_line   <= m_line_q;
      a_param  <= {m_has_b_q, !m_has_b_q && !m_load_q};
      a_source <= source;
    end
    if (acquires) source_q <= {source_q[2:0], source_q[3]};
    a_full_q    <= acquires || a_full_q && !(a_valid && a_ready);
    acquiring_q <= still_open | source_q & {4{acquires}};
    releasing_q <= releasing_q & ~(d_one_hot & {4{d_taken && d_opcode[1]}}) | source_q & {4{evicts}};
    beat_q      <= beat_q + 2'(refill);
    e_valid     <= grant_ends || spare_q || e_valid && !e_ready;
    spare_q     <= (grant_ends || spare_q) && e_valid && !e_ready;
    if (!spare_q) spare_sink_q <= d_sink;
    if (!e_valid || e_ready) e_sink <= spare_q ? spare_sink_q : d_sink;
    if (rst) {a_full_q, acquiring_q, releasing_q, beat_q, e_valid, spare_q} <= '0;
    if (rst) source_q <= 4'd1;
  end

  // ---------------------------------------------------------------- Channel C
  // A line is read out in four cycles in a row. Each word is offered as it arrives, and also kept.
  logic [31:0] buffer_q [4];
  logic [1:0]  landing_word_q;
  logic        releases_q, with_data_q, landing_q;

  wire [11:INDEX] victim_tag = victim ? tag_q[{m_set, 1'b1}] : tag_q[{m_set, 1'b0}];

  assign c_valid  = c_full_q && !c_unread_q;
  assign c_opcode = {1'b1, releases_q, with_data_q};
  assign c_data   = landing_q && landing_word_q == sent_q ? ram_rdata : buffer_q[sent_q];

  always_ff @(posedge clk) begin
    if (c_free) begin
      releases_q  <= !m_probe_q;
      with_data_q <= out_dirty;
      c_source    <= source;
      c_way_q     <= m_way;
      c_line      <= {m_probe_q ? m_line_q[11:INDEX] : victim_tag, m_set};
      c_param     <= m_probe_q && !m_has_b_q ? N_TO_N
                   : m_owned[m_way] ? (m_to_n_q ? T_TO_N : m_to_t_q ? T_TO_T : T_TO_B) : m_to_n_q ? B_TO_N : B_TO_B;
    end
    c_last_q       <= c_free ? !out_dirty : c_last_q || c_valid && c_ready && sent_q == 2'd2;
    c_full_q       <= sends || !c_free;
    c_unread_q     <= with_data || c_unread_q && !reads_out;
    readout_q      <= readout_q + 2'(reading_out);
    sent_q         <= c_unread_q ? 2'd0 : sent_q + 2'(c_ready);
    landing_q      <= reading_out;
    landing_word_q <= readout_q;
    if (landing_q) buffer_q[landing_word_q] <= ram_rdata;
    if (rst) {c_full_q, c_unread_q, readout_q} <= '0;
  end
endmodule

module clock_gate (
  input  logic clk,
  input  logic enable,
  output logic gated
);
  logic enable_l;

  always_latch if (!clk) enable_l = enable;
  assign gated = clk & enable_l;
endmodule
