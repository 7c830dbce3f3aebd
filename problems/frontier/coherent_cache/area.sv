// One tag port checks a request as it arrives, and gives it a way. It is then served, oldest first, with no second
// lookup. Requests that could not get a way, and probes, use the port in the cycles that have no arrival.
// All wide state is in latches. The price: a probe may wait 32 cycles, and a set has one new line on its way at a time.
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

  localparam logic [2:0] LOAD = 3'd0, STORE = 3'd1, LR = 3'd2, SC = 3'd3;
  localparam logic [1:0] ADD = 2'd1, AND = 2'd2, MAXU = 2'd3;
  localparam logic [2:0] T_TO_B = 3'd0, T_TO_N = 3'd1, B_TO_N = 3'd2, T_TO_T = 3'd3, B_TO_B = 3'd4, N_TO_N = 3'd5;

  function automatic logic [2:0] encode(input logic [7:0] one_hot);
    encode = {|(one_hot & 8'hf0), |(one_hot & 8'hcc), |(one_hot & 8'haa)};
  endfunction

  // ---------------------------------------------------------------- State
  // The requests, by ID. A checked one has a way. If it is also pending, it waits for a Grant to that way. On an
  // unchecked one, `pending_q` means that the present scan has tried it. An ordered one waits for all older non-LOADs.
  logic [7:0] waiting_q, checked_q, pending_q;
  wire  [7:0] way, ordered, is_load, is_store, is_lr, is_sc;
  wire  [7:0] older [8];

  // The lines, by slot: {set, way}. `owned_q` and `dirty_q` mean nothing in an empty slot.
  logic [SLOTS-1:0] valid_q, owned_q, dirty_q;
  logic [SETS-1:0]  recent_q;

  // The misses, by source. An Acquire and the Release of its victim share one, and sources are used in rotation.
  logic [3:0] acquiring_q, releasing_q;
  logic       a_full_q, c_full_q, c_unread_q, spare_q;
  logic [1:0] beat_q, readout_q, sent_q;

  logic           reserved_q, sc_fails_q;
  logic [INDEX:0] reserved_slot_q;
  logic [3:0]     window_q;

  // `owed_q`: a Grant has come since the oldest request became the oldest. `due_q`: a probe has waited long enough.
  logic       owed_q, due_q, arrived_q, modify_q, passing_q;
  logic [4:0] tick_q;

  // ---------------------------------------------------------------- The request table
  logic [2:0] new_id_l, new_op_l;
  wire        request_clk;

  wire [7:0] arriving = req_valid ? 8'd1 << req_id : 8'd0;

  clock_gate request_gate (.clk, .enable(req_valid), .gated(request_clk));

  always_latch if (!clk) {new_id_l, new_op_l} <= {req_id, req_op};

  wire [2:0]  op   [8];
  wire [11:0] line [8];
  wire [1:0]  word [8];
  wire [31:0] data [8];
  wire [7:0]  lane [4];

  // Latches take a request straight from the port, in the low phase. The operation has too long a path for that.
  for (genvar i = 0; i < 8; i++) begin : g_entry
    logic [2:0]  op_l;
    logic [11:0] line_l;
    logic [1:0]  word_l;
    logic [3:0]  mask_l;
    logic [31:0] data_l;

    wire write = request_clk && new_id_l == 3'(i);

    always_latch if (write) op_l <= new_op_l;
    always_latch if (!clk && (req_valid && req_id == 3'(i))) {line_l, word_l} <= {req_line, req_word};
    always_latch if (!clk && (req_valid && req_id == 3'(i) && req_op != LOAD)) {mask_l, data_l} <= {req_mask, req_data};

    assign op[i]       = op_l;
    assign line[i]     = line_l;
    assign word[i]     = word_l;
    assign data[i]     = data_l;
    assign is_load[i]  = op_l == LOAD;
    assign is_store[i] = op_l == STORE;
    assign is_lr[i]    = op_l == LR;
    assign is_sc[i]    = op_l == SC;
    for (genvar b = 0; b < 4; b++) begin : g_lane
      assign lane[b][i] = mask_l[b];
    end
  end

  // The age matrix has one bit for each pair. `older[i][j]`: j came before i.
  for (genvar i = 0; i < 8; i++) begin : g_age
    assign older[i][i] = 1'b0;
    for (genvar j = 0; j < i; j++) begin : g_pair
      logic after_q;
      always_ff @(posedge request_clk) after_q <= arriving[i] || after_q && !arriving[j];
      assign older[i][j] = after_q;
      assign older[j][i] = !after_q;
    end
  end

  wire [7:0] writes    = waiting_q & ~is_load;
  wire [7:0] unchecked = waiting_q & ~checked_q;
  wire [7:0] head, in_turn;

  for (genvar i = 0; i < 8; i++) begin : g_order
    assign head[i]    = waiting_q[i] && (older[i] & waiting_q) == 8'd0;
    assign in_turn[i] = (older[i] & writes) == 8'd0;
  end

  // ---------------------------------------------------------------- Who has the tag port
  // Only the oldest unchecked request is tried again, unless an SC may have to get past it: then all are, in a scan.
  wire [7:0] next_sc = waiting_q & is_sc & in_turn;
  wire       holding = reserved_q && (window_q != 4'd0 || next_sc != 8'd0);
  wire [7:0] untried = unchecked & ~(pending_q & {8{holding}});

  // An unbroken stream of arrivals loses the port now and then. A probe leaves every other cycle to the requests.
  wire c_free      = !c_full_q || c_valid && c_ready && (!c_opcode[0] || sent_q == 2'd3);
  wire stalled     = (head & ~(checked_q & pending_q)) == 8'd0;
  wire wants_probe = b_valid && !b_ready && c_free && (waiting_q == 8'd0 || tick_q[0] && (due_q || stalled));
  wire port_free   = !req_valid || (due_q ? tick_q[2] : arrived_q && tick_q[3:0] == 4'd14);
  wire for_probe   = port_free && wants_probe;
  wire for_retry   = port_free && !wants_probe && untried != 8'd0;
  wire for_arrival = req_valid && !for_probe && !for_retry;
  wire for_request = for_arrival || for_retry;

  wire [7:0] ahead;
  for (genvar i = 0; i < 8; i++) begin : g_ahead
    assign ahead[i] = (older[i] & untried) == 8'd0;
  end

  wire [7:0] retried  = untried & ahead & {8{for_retry}};
  wire [7:0] checking = retried | arriving & {8{for_arrival}};
  wire [7:0] earlier  = for_retry ? waiting_q & ahead & ~untried : waiting_q;

  // {LOAD, SC, word, line} of what is checked
  for (genvar i = 0; i < 8; i++) begin : g_key
    wire [15:0] own = {is_load[i], is_sc[i], word[i], line[i]} & {16{retried[i]}};
  end

  wire [15:0] key = g_key[0].own | g_key[1].own | g_key[2].own | g_key[3].own
                  | g_key[4].own | g_key[5].own | g_key[6].own | g_key[7].own
                  | {req_op == LOAD, req_op == SC, req_word, req_line} & {16{for_arrival}}
                  | {4'd0, b_line} & {16{for_probe}};

  wire             key_load = key[15];
  wire             key_sc   = key[14];
  wire [INDEX-1:0] key_set  = key[INDEX-1:0];
  wire [11:INDEX]  key_tag  = key[11:INDEX];

  // ---------------------------------------------------------------- Channel D
  wire [INDEX:0] target [4];

  assign d_ready = !modify_q && readout_q == 2'd0 && !spare_q;

  wire           d_taken    = d_valid && d_ready;
  wire           refill     = d_taken && d_opcode[0];
  wire           grant_ends = d_taken && !d_opcode[1] && (!d_opcode[0] || beat_q == 2'd3);
  wire [3:0]     d_one_hot  = 4'd1 << d_source;
  wire [3:0]     still_open = acquiring_q & ~(d_one_hot & {4{grant_ends}});
  wire [INDEX:0] grant_slot = target[d_source];

  // ---------------------------------------------------------------- The check
  wire [11:INDEX] tag0, tag1;
  wire [SETS-1:0] in_set = SETS'(1) << key_set;
  wire [SETS-1:0] valid0, valid1, owned0, owned1, dirty0, dirty1;
  wire [7:0]      same_set, same_line, same_word, filling;
  wire [3:0]      miss_in_set, miss_way, miss_wants_t;

  for (genvar i = 0; i < 8; i++) begin : g_compare
    wire [11:0] own = line[i];
    assign same_set[i]  = waiting_q[i] && own[INDEX-1:0] == key_set;
    assign same_line[i] = same_set[i] && own[11:INDEX] == key_tag;
    assign same_word[i] = same_line[i] && earlier[i] && word[i] == key[13:12];
    assign filling[i]   = {own[INDEX-1:0], way[i]} == grant_slot;
  end

  wire [3:0] fills   = miss_in_set & acquiring_q;
  wire [1:0] coming  = {|(fills & miss_way), |(fills & ~miss_way)};
  wire [1:0] valid   = {|(valid1 & in_set), |(valid0 & in_set)};
  wire [1:0] owned   = {|(owned1 & in_set), |(owned0 & in_set)};
  wire [1:0] dirty   = {|(dirty1 & in_set), |(dirty0 & in_set)};
  wire [1:0] hit     = (valid | coming) & {tag1 == key_tag, tag0 == key_tag};
  wire       present = hit != 2'd0;
  wire       has_b   = (hit & valid) != 2'd0;
  wire       has_t   = (hit & valid & owned) != 2'd0;
  wire [3:0] own_miss = fills & (miss_way & {4{hit[1]}} | ~miss_way & {4{hit[0]}});

  wire in_reserved_set = reserved_q && reserved_slot_q[INDEX:1] == key_set;
  wire victim  = valid != 2'b11 ? valid[0] : in_reserved_set && holding ? !reserved_slot_q[0] : !(|(recent_q & in_set));
  wire key_way = present ? hit[1] : victim;

  wire permitted = key_load ? has_b : has_t;
  wire joins     = (own_miss & (miss_wants_t | {4{key_load}})) != 4'd0;
  wire hopeless  = key_sc && !has_t && (earlier & ~is_load | same_word) == 8'd0;

  // Misses start in order. A new line waits for the older requests and the open transactions of its set.
  wire [1:0] source    = a_source + 2'd1;
  wire       released  = (miss_in_set & releasing_q) != 4'd0;
  wire       may_miss  = for_request && !key_sc && (earlier & unchecked) == 8'd0 && !due_q
                         && !acquiring_q[source] && !releasing_q[source] && (!a_full_q || a_ready) && !c_unread_q
                         && !spare_q && (!e_valid || e_ready);
  wire       upgrades  = may_miss && has_b && !permitted && own_miss == 4'd0;
  wire       set_free  = may_miss && !present && fills == 4'd0 && !released && (earlier & same_set) == 8'd0;
  wire       set_full  = valid == 2'b11;
  wire       displaces = set_free && set_full && c_free;
  wire       evicts    = displaces && (same_set & checked_q & ~is_load) == 8'd0;
  wire       allocates = evicts || set_free && !set_full;
  wire       acquires  = upgrades || allocates;

  wire passes = (same_word & unchecked) == 8'd0 && (permitted || joins || hopeless) || acquires;
  wire waits  = !permitted && !hopeless && (acquires || (own_miss & still_open) != 4'd0);

  // A probe leaves the line to the oldest request after a Grant, and to the SC of an LR.
  wire on_reserved = in_reserved_set && key_way == reserved_slot_q[0];
  wire kept        = has_b && (owed_q && (same_line & head & (is_load | {8{has_t}})) != 8'd0
                               || on_reserved && (window_q != 4'd0 || (same_line & next_sc) != 8'd0));
  wire answers     = for_probe && !released && !kept;
  wire sends       = answers || evicts;
  wire gives_up    = answers && has_b || evicts;
  wire to_n        = !for_probe || b_param[1];
  wire to_t        = for_probe && b_param == 2'd0;
  wire with_data   = gives_up && dirty[key_way];
  wire unchecks    = displaces || answers && has_b && !to_t;

  // A LOAD behind STOREs to its word has one chance to pass them, in the cycle after it arrives.
  wire [3:0] covered;
  for (genvar b = 0; b < 4; b++) begin : g_covered
    assign covered[b] = (same_word & lane[b]) != 8'd0;
  end

  wire forwards = for_arrival && key_load && same_word != 8'd0 && (same_word & ~is_store) == 8'd0 && !passing_q
                  && (has_b || (req_mask & ~covered) == 4'd0);

  for (genvar i = 0; i < 8; i++) begin : g_result
    logic way_q, ordered_q;
    wire  result_clk;
    clock_gate gate (.clk, .enable(checking[i]), .gated(result_clk));
    always_ff @(posedge result_clk) {way_q, ordered_q} <= {key_way, !key_load || same_word != 8'd0};
    assign way[i]     = way_q;
    assign ordered[i] = ordered_q;
  end

  // ---------------------------------------------------------------- The request that is served
  logic [2:0] last_id_q;
  logic [7:0] sources_q;

  always_ff @(posedge request_clk) last_id_q <= req_id;

  // An LR lets a probe that is due go first, or a loop of them could keep it out for ever.
  wire [7:0] yields = is_lr & {8{due_q}} & ~(head & {8{owed_q}}) | ~is_load & {8{for_probe}};
  wire [7:0] ready  = checked_q & ~pending_q & (in_turn | ~ordered) & ~yields;
  wire [7:0] first_ready, on_beat;

  for (genvar i = 0; i < 8; i++) begin : g_pick
    assign first_ready[i] = ready[i] && (older[i] & ready) == 8'd0;
    assign on_beat[i]     = filling[i] && word[i] == beat_q && (is_load[i] || is_store[i]);
  end

  // A refill has the RAM first, and serves the oldest request as its word passes.
  wire       ram_taken = modify_q || readout_q != 2'd0 || refill;
  wire       reads_out = c_unread_q && !ram_taken;
  wire       ram_free  = !ram_taken && !c_unread_q;
  wire [7:0] pick      = head & checked_q & pending_q & on_beat & {8{refill}}
                       | (passing_q ? 8'd1 << last_id_q : first_ready) & {8{ram_free}};

  for (genvar i = 0; i < 8; i++) begin : g_served
    wire [11:0]      own_line = line[i];
    wire [INDEX+5:0] own      = {op[i], own_line[INDEX-1:0], way[i], word[i]} & {(INDEX+6){pick[i]}};
  end

  wire [INDEX+5:0] served = g_served[0].own | g_served[1].own | g_served[2].own | g_served[3].own
                          | g_served[4].own | g_served[5].own | g_served[6].own | g_served[7].own;

  wire           serves      = pick != 8'd0;
  wire [2:0]     served_op   = served[INDEX+5:INDEX+3];
  wire [INDEX:0] served_slot = served[INDEX+2:2];
  wire           sc_succeeds = reserved_q && !sc_fails_q && served_slot == reserved_slot_q;
  wire           stores      = served_op == STORE || served_op == SC && sc_succeeds;
  wire           reserves    = served_op == LR;

  // Each byte comes from the youngest of the entries that supply it, or else from channel D.
  wire [7:0]  suppliers = modify_q || passing_q && ram_free ? sources_q : pick & ~is_load;
  wire [3:0]  supplied;
  wire [31:0] merged;

  for (genvar b = 0; b < 4; b++) begin : g_merge
    wire [7:0] writers = suppliers & lane[b];
    for (genvar i = 0; i < 8; i++) begin : g_writer
      wire        youngest = writers[i] && (writers & ~older[i] & ~(8'd1 << i)) == 8'd0;
      wire [31:0] whole    = data[i];
      wire [7:0]  own      = whole[8*b+:8] & {8{youngest}};
    end
    assign supplied[b]    = writers != 8'd0;
    assign merged[8*b+:8] = g_writer[0].own | g_writer[1].own | g_writer[2].own | g_writer[3].own
                          | g_writer[4].own | g_writer[5].own | g_writer[6].own | g_writer[7].own
                          | d_data[8*b+:8] & {8{refill && !supplied[b]}};
  end

  // ---------------------------------------------------------------- The RAM and the response
  logic [31:0]      held_q;
  logic [3:0]       from_held_q;
  logic             was_sc_q, sc_failed_q;
  logic [1:0]       atomic_q;
  logic [INDEX+2:0] last_addr_q;
  logic             c_way_q;
  wire              held_clk, serve_clk, sources_clk;

  // One ripple adder serves ADD, and MAXU too, which writes only if ~word + operand carries.
  wire        adds    = modify_q && atomic_q == ADD;
  wire        ands    = modify_q && atomic_q == AND;
  wire        maxes   = modify_q && atomic_q == MAXU;
  wire [31:0] operand = ram_rdata & {32{adds}} | ~ram_rdata & {32{maxes}};
  wire [31:0] differ  = operand ^ held_q;
  logic [32:0] carry;

  always_comb begin
    carry[0] = 1'b0;
    for (int n = 0; n < 32; n++) carry[n+1] = operand[n] && held_q[n] || differ[n] && carry[n];
  end

  wire reading_out = reads_out || readout_q != 2'd0;

  assign ram_en    = maxes ? carry[32] : ram_taken || reads_out || serves;
  assign ram_we    = modify_q || refill ? 4'hf : supplied & {4{stores}};
  assign ram_wdata = adds ? differ ^ carry[31:0] : merged & (ram_rdata | {32{!ands}});
  assign ram_addr  = modify_q ? last_addr_q
                   : refill ? {grant_slot, beat_q}
                   : reading_out ? {c_line[INDEX-1:0], c_way_q, readout_q} : served[INDEX+2:0];

  for (genvar b = 0; b < 4; b++) begin : g_response
    assign rsp_data[8*b+:8] = held_q[8*b+:8] & {8{from_held_q[b]}}
                            | ram_rdata[8*b+:8] & {8{!from_held_q[b] && !was_sc_q}}
                            | 8'(b == 0 && sc_failed_q);
  end

  clock_gate held_gate (.clk, .enable(serves && (served_op[2] || served_op == LOAD && (refill || passing_q))),
                        .gated(held_clk));
  clock_gate serve_gate (.clk, .enable(serves), .gated(serve_clk));
  clock_gate sources_gate (.clk, .enable(served_op[2] || forwards), .gated(sources_clk));

  always_ff @(posedge held_clk) begin
    held_q      <= merged;
    atomic_q    <= served_op[1:0];
    last_addr_q <= served[INDEX+2:0];
  end

  always_ff @(posedge sources_clk) sources_q <= served_op[2] ? pick : same_word;

  always_ff @(posedge serve_clk) begin
    rsp_id      <= encode(pick);
    from_held_q <= {4{refill}} | supplied & {4{passing_q}};
    was_sc_q    <= served_op == SC;
    sc_failed_q <= served_op == SC && !sc_succeeds;
  end

  // ---------------------------------------------------------------- Progress of the requests
  wire [7:0] granted = filling & {8{grant_ends}};
  wire [7:0] tried   = {8{holding && untried != 8'd0}};
  wire       counts  = b_valid || unchecked != 8'd0;
  wire       table_clk, tick_clk;

  clock_gate table_gate (.clk, .enable(rst || req_valid || serves || grant_ends || for_probe || unchecked != 8'd0),
                         .gated(table_clk));
  clock_gate tick_gate (.clk, .enable(rst || counts || tick_q != 5'd0), .gated(tick_clk));

  always_ff @(posedge table_clk) begin
    waiting_q  <= waiting_q & ~pick | arriving;
    checked_q  <= (checked_q & ~(same_set & {8{unchecks}}) | checking & {8{passes}}) & ~pick;
    pending_q  <= checking & {8{waits || !passes}} | ~checking & pending_q & (checked_q & ~granted | unchecked & tried);
    owed_q     <= grant_ends || owed_q && (pick & head) == 8'd0;
    sc_fails_q <= for_request && hopeless || sc_fails_q && served_op != SC;
    reserved_q <= reserves || reserved_q && served_op != SC && !(gives_up && on_reserved && !to_t);
    if (rst) {waiting_q, checked_q, owed_q, sc_fails_q, reserved_q} <= '0;
  end

  // The count stops while a ProbeAck is on C, so that an eviction gets its turn however slow C is.
  always_ff @(posedge tick_clk) begin
    b_ready <= answers;
    due_q   <= due_q || b_valid && tick_q == 5'd31;
    if (!c_full_q || c_opcode[1]) tick_q <= tick_q + 5'd1;
    if (rst || b_ready || !counts) {b_ready, due_q, tick_q} <= '0;
  end

  always_ff @(posedge clk) begin
    rsp_valid <= serves && !rst;
    modify_q  <= served_op[2] && !rst;
    passing_q <= forwards && !rst;
    arrived_q <= req_valid;
  end

  // ---------------------------------------------------------------- The reservation
  wire window_clk;

  clock_gate window_gate (.clk, .enable(rst || reserves || window_q != 4'd0), .gated(window_clk));

  always_ff @(posedge window_clk) begin
    window_q <= rst ? 4'd0 : reserves ? 4'd15 : window_q - 4'd1;
    if (reserves) reserved_slot_q <= served_slot;
  end

  // ---------------------------------------------------------------- The tags
  wire acquire_clk, state_clk, dirty_clk, recent_clk;
  wire dirties = stores || served_op[2];
  wire lowers  = gives_up || allocates;

  clock_gate acquire_gate (.clk, .enable(rst || acquires), .gated(acquire_clk));
  clock_gate state_gate (.clk, .enable(rst || lowers || grant_ends), .gated(state_clk));
  clock_gate dirty_gate (.clk, .enable(lowers || dirties), .gated(dirty_clk));
  clock_gate recent_gate (.clk, .enable(for_request && present || allocates), .gated(recent_clk));

  wire [SLOTS-1:0] lowered = lowers ? SLOTS'(1) << {key_set, key_way} : '0;
  wire [SLOTS-1:0] raised  = grant_ends ? SLOTS'(1) << grant_slot : '0;
  wire [SLOTS-1:0] written = dirties ? SLOTS'(1) << served_slot : '0;

  always_ff @(posedge state_clk) begin
    valid_q <= rst ? '0 : valid_q & ~(lowered & {SLOTS{to_n}}) | raised;
    owned_q <= owned_q & ~(lowered & {SLOTS{!to_t}}) | raised & {SLOTS{!d_param[0]}};
  end

  always_ff @(posedge dirty_clk) dirty_q <= dirty_q & ~lowered | written;
  always_ff @(posedge recent_clk) recent_q <= recent_q & ~in_set | in_set & {SETS{key_way}};

  // A tag is copied from channel A's register, in the high phase after that is loaded.
  logic [INDEX:0] new_slot_l;
  logic [1:0]     source_l;

  always_latch if (!clk) {new_slot_l, source_l} <= {key_set, key_way, source};

  wire [SLOTS-1:0] tag_select = SLOTS'(1) << new_slot_l;
  wire [SLOTS-1:0] tag_write  = tag_select & {SLOTS{acquire_clk}};

  for (genvar s = 0; s < SETS; s++) begin : g_set
    logic [11:INDEX] tag0_l, tag1_l;
    wire write0 = tag_write[2*s];
    wire write1 = tag_write[2*s+1];
    always_latch if (write0) tag0_l <= a_line[11:INDEX];
    always_latch if (write1) tag1_l <= a_line[11:INDEX];
    assign {valid1[s], valid0[s]} = valid_q[2*s+:2];
    assign {owned1[s], owned0[s]} = owned_q[2*s+:2];
    assign {dirty1[s], dirty0[s]} = dirty_q[2*s+:2];
  end

  // The tags of the set are read by AND and OR, which is smaller than multiplexers. Node n joins 2n and 2n + 1.
  for (genvar n = 1; n < 2 * SETS; n++) begin : g_read
    wire [2*(12-INDEX)-1:0] pair;
    if (n < SETS) begin : g_node
      assign pair = g_read[2*n].pair | g_read[2*n+1].pair;
    end else begin : g_leaf
      assign pair = in_set[n-SETS] ? {g_set[n-SETS].tag1_l, g_set[n-SETS].tag0_l} : '0;
    end
  end

  assign {tag1, tag0} = g_read[1].pair;

  // ---------------------------------------------------------------- Channels A and E
  for (genvar m = 0; m < 4; m++) begin : g_miss
    logic [INDEX:0] slot_l;
    logic           wants_t_l;
    wire            write = acquire_clk && source_l == 2'(m);
    always_latch if (write) {slot_l, wants_t_l} <= {new_slot_l, a_param != 2'd0};
    assign target[m]       = slot_l;
    assign miss_in_set[m]  = slot_l[INDEX:1] == key_set;
    assign miss_way[m]     = slot_l[0];
    assign miss_wants_t[m] = wants_t_l;
  end

  // An Acquire is held back until its victim is being read out, so that the refill can't overtake that.
  assign a_valid = a_full_q && !(c_unread_q && c_opcode[1]);

  always_ff @(posedge acquire_clk) begin
    a_line   <= key[11:0];
    a_param  <= {present, !present && !key_load};
    a_source <= rst ? 2'd0 : source;
  end

  logic [1:0] spare_sink_q;
  wire        miss_clk;
  wire [3:0]  next_source = 4'd1 << source;

  clock_gate miss_gate (.clk, .enable(rst || acquires || a_full_q || d_taken || e_valid), .gated(miss_clk));

  always_ff @(posedge miss_clk) begin
    a_full_q    <= acquires || a_full_q && !(a_valid && a_ready);
    acquiring_q <= still_open | next_source & {4{acquires}};
    releasing_q <= releasing_q & ~(d_one_hot & {4{d_taken && d_opcode[1]}}) | next_source & {4{evicts}};
    beat_q      <= beat_q + 2'(refill);
    e_valid     <= grant_ends || spare_q || e_valid && !e_ready;
    spare_q     <= (grant_ends || spare_q) && e_valid && !e_ready;
    if (!spare_q) spare_sink_q <= d_sink;
    if (!e_valid || e_ready) e_sink <= spare_q ? spare_sink_q : d_sink;
    if (rst) {a_full_q, acquiring_q, releasing_q, beat_q, e_valid, spare_q} <= '0;
  end

  // ---------------------------------------------------------------- Channel C
  // A line is read out in four cycles in a row, into latches through which each word is offered as it arrives.
  logic       releases_q, with_data_q, landing_q;
  wire        send_clk, c_clk;
  wire [31:0] buffer [4];

  clock_gate send_gate (.clk, .enable(sends), .gated(send_clk));
  clock_gate c_gate (.clk, .enable(rst || sends || c_full_q), .gated(c_clk));

  assign c_valid  = c_full_q && !c_unread_q;
  assign c_opcode = {1'b1, releases_q, with_data_q};
  assign c_data   = buffer[sent_q];

  for (genvar w = 0; w < 4; w++) begin : g_buffer
    logic [31:0] word_l;
    wire         lands = landing_q && readout_q == 2'(w + 1);
    wire         write = !clk && lands;
    always_latch if (write) word_l <= ram_rdata;
    assign buffer[w] = word_l;
  end

  always_ff @(posedge send_clk) begin
    releases_q  <= !for_probe;
    with_data_q <= with_data;
    c_source    <= source;
    c_way_q     <= key_way;
    c_line      <= {for_probe ? key_tag : victim ? tag1 : tag0, key_set};
    c_param     <= for_probe && !has_b ? N_TO_N
                 : owned[key_way] ? (to_n ? T_TO_N : to_t ? T_TO_T : T_TO_B) : to_n ? B_TO_N : B_TO_B;
  end

  always_ff @(posedge c_clk) begin
    c_full_q   <= sends || !c_free;
    c_unread_q <= with_data || c_unread_q && !reads_out;
    landing_q  <= reading_out;
    readout_q  <= readout_q + 2'(reading_out);
    sent_q     <= c_unread_q ? 2'd0 : sent_q + 2'(c_ready);
    if (rst) {c_full_q, c_unread_q, landing_q, readout_q} <= '0;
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
