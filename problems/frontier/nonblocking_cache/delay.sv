// Every request waits in the table entry of its ID, and one age matrix gives the data RAM to the oldest that
// can use it. Each entry works out its own next state, so only that choice is on the critical path. A load or
// store that misses runs on its line's first beat, and takes no RAM cycle of its own. The read ID is the set,
// so SETS is at most 8. The price is two matrices, a prefix adder and a stall for a miss on an evicted line.
module nonblocking_cache #(
  parameter int ADDR_BITS  = 16,
  parameter int SETS       = 8,
  parameter int WAYS       = 2,
  parameter int LINE_WORDS = 4
) (
  input  logic                 clk,
  input  logic                 rst,
  input  logic                 req_valid,
  output logic                 req_ready,
  input  logic [2:0]           req_id,
  input  logic [1:0]           req_op,
  input  logic [ADDR_BITS-1:0] req_addr,
  input  logic [31:0]          req_data,
  input  logic [3:0]           req_strb,
  output logic                 resp_valid,
  input  logic                 resp_ready,
  output logic [2:0]           resp_id,
  output logic [31:0]          resp_data,
  output logic                 resp_error,

  output logic                                                  tag_en,
  output logic [WAYS-1:0]                                       tag_we,
  output logic [$clog2(SETS)-1:0]                               tag_addr,
  output logic [ADDR_BITS-$clog2(4*LINE_WORDS*SETS)-1:0]        tag_wdata,
  input  logic [WAYS*(ADDR_BITS-$clog2(4*LINE_WORDS*SETS))-1:0] tag_rdata,
  output logic                                                  data_en,
  output logic [3:0]                                            data_we,
  output logic [$clog2(SETS*WAYS*LINE_WORDS)-1:0]               data_addr,
  output logic [31:0]                                           data_wdata,
  input  logic [31:0]                                           data_rdata,

  output logic                 m_axi_arvalid,
  input  logic                 m_axi_arready,
  output logic [2:0]           m_axi_arid,
  output logic [ADDR_BITS-1:0] m_axi_araddr,
  output logic [7:0]           m_axi_arlen,
  output logic [2:0]           m_axi_arsize,
  output logic [1:0]           m_axi_arburst,
  input  logic                 m_axi_rvalid,
  output logic                 m_axi_rready,
  input  logic [2:0]           m_axi_rid,
  input  logic [31:0]          m_axi_rdata,
  input  logic [1:0]           m_axi_rresp,
  input  logic                 m_axi_rlast,
  output logic                 m_axi_awvalid,
  input  logic                 m_axi_awready,
  output logic [2:0]           m_axi_awid,
  output logic [ADDR_BITS-1:0] m_axi_awaddr,
  output logic [7:0]           m_axi_awlen,
  output logic [2:0]           m_axi_awsize,
  output logic [1:0]           m_axi_awburst,
  output logic                 m_axi_wvalid,
  input  logic                 m_axi_wready,
  output logic [31:0]          m_axi_wdata,
  output logic [3:0]           m_axi_wstrb,
  output logic                 m_axi_wlast,
  input  logic                 m_axi_bvalid,
  output logic                 m_axi_bready,
  input  logic [2:0]           m_axi_bid,
  input  logic [1:0]           m_axi_bresp
);
  localparam int WORD_BITS = $clog2(LINE_WORDS);
  localparam int SET_BITS  = $clog2(SETS);
  localparam int WAY_BITS  = $clog2(WAYS);
  localparam int SLOT_BITS = SET_BITS + WAY_BITS;
  localparam int TAG_BITS  = ADDR_BITS - SET_BITS - WORD_BITS - 2;
  localparam int PAIRS     = WAYS * (WAYS - 1) / 2;
  localparam int ROW_BITS  = PAIRS + 2 * WAYS;

  localparam logic [1:0] STORE = 2'd1;
  localparam logic [1:0] ADD   = 2'd2;
  localparam logic [1:0] FLUSH = 2'd3;

  function automatic logic [2:0] index_of(input logic [7:0] one_hot);
    index_of = {|(one_hot & 8'hf0), |(one_hot & 8'hcc), |(one_hot & 8'haa)};
  endfunction

  function automatic logic [31:0] prefix_sum(input logic [31:0] a, input logic [31:0] b);
    logic [31:0] g, p;
    g = a & b;
    p = a | b;
    for (int span = 1; span < 32; span *= 2) begin
      g = g | p & g << span;
      p = p & p << span;
    end
    prefix_sum = a ^ b ^ g << 1;
  endfunction

  assign m_axi_arlen   = 8'(LINE_WORDS - 1);
  assign m_axi_arsize  = 3'd2;
  assign m_axi_arburst = 2'b10;
  assign m_axi_awlen   = 8'(LINE_WORDS - 1);
  assign m_axi_awsize  = 3'd2;
  assign m_axi_awburst = 2'b01;
  assign m_axi_wstrb   = 4'hf;
  assign m_axi_bready  = 1'b1;

  // ---------------------------------------------------------------- Shared state
  // An entry may owe a response, and have a dirty victim to evict. A miss is awaited until its last beat has
  // left the bus, and unfilled until that is in the RAM. It blocks the later entries of its set and way.
  logic [7:0] owed_q, evicts_q, awaited_q, unfilled_q, blocked_q, failed_q, untouched_q;
  logic [1:0] buffer_busy_q;
  wire  [7:0] live = owed_q | unfilled_q | evicts_q;
  wire  [7:0] holds_look_line, bus_target;
  wire  [1:0] in_buffer;
  wire        fill;

  wire resp_free = !resp_valid || resp_ready;

  // ---------------------------------------------------------------- Read data
  // Two beats can wait. Their data stays in place, and their entries move up.
  logic        beat_valid_q, skid_valid_q, beat_last_q, skid_last_q, put_q, get_q;
  logic [7:0]  beat_entry_q, skid_entry_q;
  logic [31:0] even_beat_q, odd_beat_q;

  assign m_axi_rready = !skid_valid_q;

  wire        take_beat = m_axi_rvalid && !skid_valid_q;
  wire        take_bad  = take_beat && m_axi_rresp[1];
  wire        beat_free = !beat_valid_q || fill;
  wire [7:0]  taken_for = take_beat ? bus_target : 8'd0;
  wire [31:0] beat_data = get_q ? odd_beat_q : even_beat_q;

  // After a bad beat, lookups pause for two cycles while its line leaves its slot.
  logic       bad_q, paused_q;
  logic [7:0] bad_entry_q;

  wire paused_d = take_bad || bad_q;

  always_ff @(posedge clk) begin
    if (!skid_valid_q) begin
      skid_entry_q <= bus_target;
      skid_last_q  <= m_axi_rlast;
      if (put_q) odd_beat_q <= m_axi_rdata;
      else even_beat_q <= m_axi_rdata;
    end
    if (beat_free) begin
      beat_valid_q <= skid_valid_q || m_axi_rvalid;
      beat_entry_q <= skid_valid_q ? skid_entry_q : taken_for;
      beat_last_q  <= skid_valid_q ? skid_last_q : m_axi_rlast;
    end
    skid_valid_q <= !beat_free && (skid_valid_q || m_axi_rvalid);
    put_q        <= put_q ^ take_beat;
    get_q        <= get_q ^ fill;
    bad_q        <= take_bad;
    bad_entry_q  <= take_bad ? bus_target : 8'd0;
    paused_q     <= paused_d;
    if (rst) {beat_valid_q, skid_valid_q, put_q, get_q, bad_q, paused_q} <= '0;
  end

  // ---------------------------------------------------------------- Accepting requests
  // A flush stays in this stage and counts through the slots. Its entry evicts each, and at last responds.
  logic                 look_valid_q, look_q, look_flush_q, look_writes_q, walked_q, asking_q, hazard_q;
  logic [7:0]           look_entry_q;
  logic [TAG_BITS-1:0]  look_tag_q, inverse_tag_q;  // the copy serves the tag RAM's comparators alone
  logic [SET_BITS-1:0]  look_set_q;
  logic [SETS-1:0]      look_row_q;
  logic [WAY_BITS-1:0]  walk_way_q;
  logic [WORD_BITS-1:0] look_word_q;
  logic                 answered_early_q;

  wire walk   = look_q && look_flush_q && !walked_q;
  wire reread = look_valid_q && !look_q;
  wire vacant = !look_valid_q || look_q && !look_flush_q;

  // A load is answered from its first beat. Its ID may then come again, so requests wait for the last beat.
  assign req_ready = vacant && !paused_q && !answered_early_q;

  wire                accept    = req_valid && req_ready;
  wire                req_flush = req_op == FLUSH;
  wire [3:0]          req_bytes = req_op == STORE ? req_strb : 4'd0;
  wire [SET_BITS-1:0] req_set   = req_addr[2+WORD_BITS+:SET_BITS];

  always_ff @(posedge clk) begin
    if (vacant) begin
      look_entry_q  <= 8'd1 << req_id;
      look_flush_q  <= req_flush;
      look_writes_q <= req_op == STORE || req_op == ADD;
      look_tag_q    <= req_addr[ADDR_BITS-1-:TAG_BITS];
      inverse_tag_q <= ~req_addr[ADDR_BITS-1-:TAG_BITS];
      look_word_q   <= req_addr[2+:WORD_BITS];
      look_set_q    <= req_flush ? '0 : req_set;
      look_row_q    <= req_flush ? SETS'(1) : SETS'(1) << req_set;
      walk_way_q    <= '0;
      walked_q      <= 1'b0;
    end else if (walk) begin
      {walked_q, look_set_q, walk_way_q} <= {1'b0, look_set_q, walk_way_q} + 1'b1;
      if (&walk_way_q) look_row_q <= look_row_q << 1;
    end
  end

  // ---------------------------------------------------------------- Lookup
  // A set's row has a bit for each pair of ways, which says that the higher was used later. Rows follow the
  // tags, in request order.
  wire  [SETS*ROW_BITS-1:0] rows;
  wire  [PAIRS-1:0]         order, order_d;
  wire  [WAYS-1:0]          valid, dirty, matching, least_recent, chosen;
  logic [ROW_BITS-1:0]      row;
  logic                     emptying_q;
  logic [SLOT_BITS-1:0]     emptied_q;

  always_comb begin
    row = '0;
    for (int s = 0; s < SETS; s++) row |= rows[s*ROW_BITS+:ROW_BITS] & {ROW_BITS{look_row_q[s]}};
  end

  assign {order, valid, dirty} = row;

  for (genvar w = 0; w < WAYS; w++) begin : ways
    wire [WAYS-1:0] used_later;
    for (genvar v = 0; v < WAYS; v++) begin : pairs
      localparam int PAIR = v > w ? v * (v - 1) / 2 + w : w * (w - 1) / 2 + v;
      if (v > w) begin : higher
        assign used_later[v] = order[PAIR];
        assign order_d[PAIR] = chosen[v] || order[PAIR] && !chosen[w];
      end else if (v < w) begin : lower
        assign used_later[v] = !order[PAIR];
      end else begin : itself
        assign used_later[v] = 1'b1;
      end
    end
    assign least_recent[w] = &used_later;
    assign matching[w]     = valid[w] && !look_flush_q && &(tag_rdata[w*TAG_BITS+:TAG_BITS] ^ inverse_tag_q);
  end

  wire            hit      = matching != '0;
  wire            miss     = look_q && !look_flush_q && !hit;
  wire [WAYS-1:0] replaced = look_flush_q ? WAYS'(1) << walk_way_q
                           : &valid ? least_recent : ~valid & (valid + 1'b1);

  assign chosen = matching | (hit ? '0 : replaced);

  wire [WAY_BITS-1:0] replaced_way = WAY_BITS'(index_of(8'(replaced)));
  wire                victim_dirty = !hit && (replaced & valid & dirty) != '0;
  wire [TAG_BITS-1:0] victim_tag   = tag_rdata[replaced_way*TAG_BITS+:TAG_BITS];

  for (genvar s = 0; s < SETS; s++) begin : sets
    logic [PAIRS-1:0] order_q;
    logic [WAYS-1:0]  valid_q, dirty_q;

    wire [WAYS-1:0] emptied = WAYS'(emptying_q && emptied_q[WAY_BITS+:SET_BITS] == SET_BITS'(s))
                              << emptied_q[WAY_BITS-1:0];

    wire [WAYS-1:0] kept  = rst ? '0 : valid_q & ~emptied;
    wire            here  = look_q && look_row_q[s] && !rst;
    wire [WAYS-1:0] taken = here && !hit ? replaced : '0;

    always_ff @(posedge clk) begin
      order_q <= here ? order_d : rst ? '0 : order_q;
      valid_q <= kept & ~taken | (look_flush_q ? '0 : taken);
      dirty_q <= dirty_q & ~taken | (here && look_writes_q ? chosen : '0);
    end

    assign rows[s*ROW_BITS+:ROW_BITS] = {order_q, valid_q, dirty_q};
  end

  // A miss writes its tag at once, so the next request reads its tags again.
  assign tag_en    = accept || reread || miss;
  assign tag_we    = miss ? replaced : '0;
  assign tag_addr  = reread || miss ? look_set_q : req_set;
  assign tag_wdata = look_tag_q;

  // ---------------------------------------------------------------- Read addresses
  // A miss on a line that has yet to be written back waits until all write-backs have ended.
  assign m_axi_arvalid = asking_q && !hazard_q;
  assign m_axi_arid    = 3'(m_axi_araddr[2+WORD_BITS+:SET_BITS]);

  wire still_asking = asking_q && (hazard_q || !m_axi_arready);
  wire may_walk     = live == 8'd0 && !(walked_q && buffer_busy_q != 2'd0);

  always_ff @(posedge clk) begin
    if (!asking_q) m_axi_araddr <= {look_tag_q, look_set_q, look_word_q, 2'd0};
    look_valid_q <= !rst && (accept || reread || walk);
    look_q       <= !rst && !still_asking && !paused_d
                    && (accept && !req_flush && !miss || reread && (!look_flush_q || may_walk));
    asking_q     <= !rst && (miss || still_asking);
    hazard_q     <= asking_q ? hazard_q && (buffer_busy_q != 2'd0 || evicts_q != 8'd0)
                             : in_buffer != 2'd0 || holds_look_line != 8'd0;
  end

  // ---------------------------------------------------------------- The table
  localparam int FIELD_BITS = TAG_BITS + SLOT_BITS + WORD_BITS + 32 + 4;

  // An add keeps the RAM for one more cycle, and an eviction until it ends.
  logic                 adding_q, evicted_q, moving_q, locked_q, buffer_free_q;
  logic [SLOT_BITS-1:0] last_slot_q;
  logic [WORD_BITS-1:0] next_word_q;

  // The entry that is next to evict or to run its operation, and the misses that are first in their slot.
  logic [7:0] next_q, fillable_q, first_responds_q, last_responds_q;
  logic       next_valid_q, next_evicts_q, finished_q;

  wire [7:0] entering = look_q ? look_entry_q : 8'd0;
  wire [7:0] filling  = fill ? beat_entry_q : 8'd0;
  wire [7:0] may_run  = ~blocked_q & ~unfilled_q & owed_q;
  wire [7:0] may_move = buffer_free_q && !next_evicts_q ? ~blocked_q & evicts_q : 8'd0;
  wire [7:0] waiting  = (may_run | may_move) & ~next_q;
  wire [7:0] oldest, is_add, is_load, bids, follows_any, follows_beat, follows_others, follows_bad;

  wire [63:0]             older;  // bit 8e+o: entry o came before entry e
  wire [8*FIELD_BITS-1:0] all_fields;
  wire [8*WAYS-1:0]       in_way;

  logic [7:0] ahead;

  always_comb begin
    ahead = 8'd0;
    for (int w = 0; w < WAYS; w++) ahead |= live & in_way[8*w+:8] & {8{chosen[w]}};
  end

  for (genvar e = 0; e < 8; e++) begin : entries
    logic [31:0]          data_q;
    logic [3:0]           bytes_q;
    logic                 add_q, load_q, same_set_q, free_l, idle_l;
    logic [TAG_BITS-1:0]  victim_q;
    logic [SET_BITS-1:0]  set_q;
    logic [WAY_BITS-1:0]  way_q;
    logic [WORD_BITS-1:0] word_q;
    logic [7:0]           ahead_q;  // the earlier entries in this slot

    // Every free entry captures the request bus, and the one that is named then stops.
    always_latch if (!clk) free_l = !live[e] && !(look_valid_q && look_entry_q[e]);
    always_latch if (!clk) idle_l = !live[e];

    wire data_clk  = clk && free_l;
    wire entry_clk = clk && idle_l;

    always_ff @(posedge data_clk) begin
      data_q  <= req_data;
      bytes_q <= req_bytes;
      add_q   <= req_op == ADD;
      load_q  <= req_op != ADD && req_op != STORE;
    end

    always_ff @(posedge entry_clk) begin
      victim_q <= victim_tag;
      set_q    <= look_set_q;
      way_q    <= WAY_BITS'(index_of(8'(chosen)));
    end

    // A burst wraps, so the word is the request's own again after the last beat.
    always_ff @(posedge clk) begin
      word_q  <= filling[e] ? word_q + 1'b1 : live[e] ? word_q : look_word_q;
      ahead_q <= (live[e] ? ahead_q & live : ahead) & ~(8'd1 << e);
    end

    // Sets are compared one cycle before the lookup.
    always_ff @(posedge clk) begin
      same_set_q <= !vacant ? set_q == look_set_q : live[e] ? set_q == req_set : look_set_q == req_set;
    end

    for (genvar o = 0; o < e; o++) begin : ages
      logic older_q;

      always_ff @(posedge clk) older_q <= entering[e] || older_q && !entering[o];

      assign older[8*e+o] = older_q;
      assign older[8*o+e] = !older_q;
    end
    assign older[9*e] = 1'b0;

    for (genvar w = 0; w < WAYS; w++) begin : ways
      assign in_way[8*w+e] = same_set_q && way_q == WAY_BITS'(w);
    end

    assign holds_look_line[e] = evicts_q[e] && same_set_q && victim_q == look_tag_q;
    assign bids[e]            = awaited_q[e] && set_q == m_axi_rid[SET_BITS-1:0];
    assign bus_target[e]      = bids[e] && (older[8*e+:8] & bids) == 8'd0;
    assign follows_others[e]  = (ahead_q & unfilled_q & ~beat_entry_q) != 8'd0;
    assign follows_beat[e]    = (ahead_q & beat_entry_q) != 8'd0;
    assign follows_bad[e]     = unfilled_q[e] && (ahead_q & bad_entry_q) != 8'd0;
    assign follows_any[e]     = (ahead_q & live) != 8'd0;
    assign oldest[e]          = waiting[e] && (older[8*e+:8] & waiting) == 8'd0;
    assign is_add[e]          = add_q;
    assign is_load[e]         = load_q;

    wire [3:0] bytes = (unfilled_q[e] ? untouched_q[e] : !failed_q[e]) ? bytes_q : 4'h0;

    assign all_fields[e*FIELD_BITS+:FIELD_BITS] = {victim_q, set_q, way_q, word_q, data_q, bytes};
  end

  // ---------------------------------------------------------------- The data RAM
  logic [FIELD_BITS-1:0] next_fields, beat_fields, bad_fields;
  logic [31:0]           operand_q, held_q;
  logic                  from_ram_q;

  always_comb begin
    {next_fields, beat_fields, bad_fields} = '0;
    for (int e = 0; e < 8; e++) begin
      next_fields |= all_fields[e*FIELD_BITS+:FIELD_BITS] & {FIELD_BITS{next_q[e]}};
      beat_fields |= all_fields[e*FIELD_BITS+:FIELD_BITS] & {FIELD_BITS{beat_entry_q[e]}};
      bad_fields  |= all_fields[e*FIELD_BITS+:FIELD_BITS] & {FIELD_BITS{bad_entry_q[e]}};
    end
  end

  wire [TAG_BITS-1:0]  victim;
  wire [SLOT_BITS-1:0] slot, beat_slot;
  wire [WORD_BITS-1:0] word, beat_word;
  wire [31:0]          data, store_data;
  wire [3:0]           bytes, store_bytes;

  assign {victim, slot, word, data, bytes}               = next_fields;
  assign {beat_slot, beat_word, store_data, store_bytes} = beat_fields[FIELD_BITS-TAG_BITS-1:0];

  // A load responds with its first beat, and a store with its last. Such a beat goes first, and others last.
  wire can_run   = next_valid_q && !next_evicts_q;
  wire can_fill  = (beat_entry_q & fillable_q) != 8'd0;
  wire urgent    = (beat_entry_q & first_responds_q) != 8'd0
                   || beat_last_q && (beat_entry_q & last_responds_q) != 8'd0;
  wire beat_wins = urgent || !next_valid_q;
  wire answer    = urgent && (!locked_q && resp_free);
  wire replay    = !urgent && (can_run && !locked_q && resp_free);
  wire evict     = !urgent && (next_evicts_q && !locked_q);
  wire add       = replay && (next_q & is_add & ~failed_q) != 8'd0;

  assign fill = urgent ? !locked_q && resp_free : can_fill && (!next_valid_q && !locked_q);

  wire        keep_moving = moving_q && !(&next_word_q);
  wire [31:0] sum         = prefix_sum(data_rdata, operand_q);

  wire [WORD_BITS-1:0] first_word = next_evicts_q ? '0 : word;

  assign data_en   = locked_q || next_valid_q || can_fill;
  assign data_addr = locked_q ? {last_slot_q, next_word_q}
                   : beat_wins ? {beat_slot, beat_word} : {slot, first_word};
  assign data_we   = adding_q || fill ? 4'hf : replay ? bytes : 4'h0;
  assign resp_data = from_ram_q ? data_rdata : held_q;

  for (genvar b = 0; b < 4; b++) begin : lanes
    wire [7:0] merged = store_bytes[b] ? store_data[8*b+:8] : beat_data[8*b+:8];

    assign data_wdata[8*b+:8] = adding_q ? sum[8*b+:8] : beat_wins ? merged : data[8*b+:8];
  end

  wire       finish    = fill && beat_last_q;
  wire [7:0] finished  = finish ? beat_entry_q : 8'd0;
  wire [7:0] unfilled  = unfilled_q & ~beat_entry_q;

  // A new entry is next at once if none waits, unless the end of a fill may unblock an older one.
  wire       stays    = next_valid_q && (urgent || locked_q || !next_evicts_q && !resp_free);
  wire       newcomer = look_q && waiting == 8'd0 && !(beat_valid_q && beat_last_q) && !finished_q;
  wire [7:0] fillable = unfilled_q & ~evicts_q & ~follows_any;

  wire [WAYS-1:0] way_busy;

  always_ff @(posedge clk) begin
    next_q           <= rst ? 8'd0 : stays ? next_q : oldest | (newcomer ? look_entry_q : 8'd0);
    next_evicts_q    <= !rst && (stays ? next_evicts_q : (oldest & evicts_q) != 8'd0);
    next_valid_q     <= !rst && (stays || waiting != 8'd0
                                 || newcomer && (matching & ~way_busy) != '0);
    finished_q       <= finish;
    fillable_q       <= fillable;
    first_responds_q <= fillable & is_load & owed_q & ~(answer ? beat_entry_q : 8'd0);
    last_responds_q  <= fillable & ~is_load & ~is_add;
  end

  always_ff @(posedge clk) begin
    if (!locked_q) last_slot_q <= slot;
    next_word_q <= locked_q ? next_word_q + 1'b1 : next_evicts_q ? WORD_BITS'(1) : word;
    operand_q   <= data;
    adding_q    <= !rst && add;
    moving_q    <= !rst && (evict || keep_moving);
    locked_q    <= !rst && (add || evict || keep_moving);
    evicted_q   <= !rst && (evict || moving_q);
    resp_valid  <= !rst && (answer || replay || !resp_free);
    from_ram_q  <= replay;
    held_q      <= resp_free ? beat_data : resp_data;
    if (resp_free) begin
      resp_id    <= urgent ? index_of(beat_entry_q) : index_of(next_q);
      resp_error <= urgent ? (beat_entry_q & failed_q) != 8'd0 : (next_q & failed_q) != 8'd0;
    end
    // A failed line leaves its slot, unless a later miss has already claimed that.
    emptying_q       <= bad_q && follows_bad == 8'd0;
    emptied_q        <= bad_fields[WORD_BITS+36+:SLOT_BITS];
    answered_early_q <= finish ? (unfilled & ~owed_q) != 8'd0 : (unfilled_q & ~owed_q) != 8'd0;
  end

  // ---------------------------------------------------------------- Table updates
  // A failure passes down a slot's entries as far as the next miss, which then has nothing to evict.
  wire [7:0] unblocked = ~follows_others & (finish ? 8'hff : ~follows_beat);
  wire [7:0] heirs     = (beat_entry_q & failed_q) != 8'd0 ? live & follows_beat & ~follows_others : 8'd0;
  wire [7:0] missing   = miss ? look_entry_q : 8'd0;
  wire [7:0] answered  = (answer ? beat_entry_q : 8'd0) | (replay ? next_q : 8'd0);
  wire [7:0] evicting  = evict ? next_q : 8'd0;

  for (genvar w = 0; w < WAYS; w++) begin : busy_ways
    assign way_busy[w] = (in_way[8*w+:8] & unfilled_q) != 8'd0;
  end

  wire must_wait = (matching & way_busy) != '0 || !hit && (replaced & way_busy) != '0;

  always_ff @(posedge clk) begin
    owed_q      <= owed_q & ~answered | (walk ? 8'd0 : entering);
    evicts_q    <= evicts_q & ~evicting & ~heirs | (victim_dirty ? entering : 8'd0);
    awaited_q   <= awaited_q & ~(m_axi_rlast ? taken_for : 8'd0) | missing;
    unfilled_q  <= unfilled_q & ~finished | missing;
    blocked_q   <= live & blocked_q & ~unblocked | (must_wait ? entering : 8'd0);
    failed_q    <= live & failed_q | heirs & ~unfilled_q | (take_bad ? bus_target : 8'd0);
    untouched_q <= ~live | untouched_q & ~filling;
    if (rst) {owed_q, evicts_q, awaited_q, unfilled_q} <= '0;
  end

  // ---------------------------------------------------------------- Write-backs
  // A burst may start while its line is still being evicted, which stays one word ahead.
  logic                         sending_q, target_q;
  logic [1:0]                   unsent_q;
  logic [WORD_BITS-1:0]         sent_q, stored_q;
  logic [TAG_BITS+SET_BITS-1:0] buffer_line [2];
  wire  [64*LINE_WORDS-1:0]     buffer_data;

  wire       spare    = buffer_busy_q[0];
  wire [1:0] claimed  = evict ? 2'd1 << spare : 2'd0;
  wire [1:0] written  = m_axi_bvalid ? 2'd1 << m_axi_bid[0] : 2'd0;
  wire [1:0] busy_d   = claimed | buffer_busy_q & ~(m_axi_bresp[1] ? 2'd0 : written);
  wire       aw_free  = !m_axi_awvalid || m_axi_awready;
  wire       w_free   = !m_axi_wvalid || m_axi_wready && m_axi_wlast;
  wire       send     = unsent_q != 2'd0 && aw_free && w_free;
  wire       to_send  = !unsent_q[0];

  for (genvar b = 0; b < 2; b++) begin : buffers
    always_ff @(posedge clk) if (!buffer_busy_q[b]) buffer_line[b] <= {victim, slot[WAY_BITS+:SET_BITS]};

    assign in_buffer[b] = buffer_busy_q[b] && buffer_line[b] == {look_tag_q, look_set_q};
  end

  for (genvar w = 0; w < 2 * LINE_WORDS; w++) begin : buffer_words
    logic [31:0] word_q;
    logic        enable_l;

    always_latch if (!clk) enable_l = evicted_q && {target_q, stored_q} == (WORD_BITS + 1)'(w);

    wire word_clk = clk && enable_l;

    always_ff @(posedge word_clk) word_q <= data_rdata;

    assign buffer_data[32*w+:32] = word_q;
  end

  assign m_axi_awid   = {2'd0, sending_q};
  assign m_axi_awaddr = {buffer_line[sending_q], WORD_BITS'(0), 2'd0};
  assign m_axi_wdata  = buffer_data[32*{sending_q, sent_q}+:32];
  assign m_axi_wlast  = &sent_q;

  always_ff @(posedge clk) begin
    if (!moving_q) target_q <= spare;
    if (send) sending_q <= to_send;
    stored_q      <= moving_q ? next_word_q : '0;
    sent_q        <= m_axi_wvalid ? sent_q + WORD_BITS'(m_axi_wready) : '0;
    buffer_busy_q <= busy_d;
    buffer_free_q <= busy_d != 2'b11;
    unsent_q      <= claimed | (m_axi_bresp[1] ? written : 2'd0) | unsent_q & ~(2'(send) << to_send);
    m_axi_awvalid <= send || !aw_free;
    m_axi_wvalid  <= send || !w_free;
    if (rst) {buffer_busy_q, unsent_q, m_axi_awvalid, m_axi_wvalid} <= '0;
  end
endmodule
