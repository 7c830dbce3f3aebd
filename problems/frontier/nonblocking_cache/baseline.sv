// Tags and replacement are settled in request order, in the cycle after a request is accepted. A
// request that can't use the data RAM at once waits in a table. The entries for one slot (a set and
// a way) form a chain, which runs in order and shares an AXI ID, so refills need no line buffer. The
// oldest entry that is ready gets the RAM. Two buffers hold evicted lines until memory has them.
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

  localparam logic [1:0] LOAD  = 2'd0;
  localparam logic [1:0] STORE = 2'd1;
  localparam logic [1:0] ADD   = 2'd2;
  localparam logic [1:0] FLUSH = 2'd3;

  function automatic logic [2:0] index_of(input logic [7:0] one_hot);
    index_of = {|(one_hot & 8'hf0), |(one_hot & 8'hcc), |(one_hot & 8'haa)};
  endfunction

  function automatic logic [7:0] first_clear(input logic [7:0] bits);
    first_clear = ~bits & (bits + 8'd1);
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
  // `valid_q` follows the tags, in request order. `dirty_q` follows the data RAM.
  logic [SETS*WAYS-1:0] valid_q, dirty_q;

  logic [2:0]           entry_id     [8];
  logic [1:0]           entry_op     [8];
  logic [TAG_BITS-1:0]  entry_tag    [8];
  logic [TAG_BITS-1:0]  entry_victim [8];
  logic [SLOT_BITS-1:0] entry_slot   [8];
  logic [WORD_BITS-1:0] entry_word   [8];
  logic [31:0]          entry_data   [8];
  logic [3:0]           entry_strb   [8];
  logic [2:0]           entry_chain  [8];

  // A miss is unasked until its read is issued, awaited until its last beat has left the bus, and
  // unfilled until that beat is in the RAM.
  logic [7:0] live_q, unasked_q, awaited_q, unfilled_q, answered_q, failed_q;

  logic [1:0]          buffer_busy_q, buffer_unsent_q;
  logic [TAG_BITS-1:0] buffer_tag  [2];
  logic [SET_BITS-1:0] buffer_set  [2];
  logic [31:0]         buffer_data [2*LINE_WORDS];

  wire resp_free = !resp_valid || resp_ready;

  // ---------------------------------------------------------------- Accepting requests
  logic                 look_valid_q;
  logic [2:0]           look_id_q;
  logic [1:0]           look_op_q;
  logic [TAG_BITS-1:0]  look_tag_q;
  logic [SET_BITS-1:0]  look_set_q;
  logic [WAY_BITS-1:0]  look_way_q;
  logic [WORD_BITS-1:0] look_word_q;
  logic [31:0]          look_data_q;
  logic [3:0]           look_strb_q;

  // A miss writes its tag one cycle after its lookup, and no request is accepted in that cycle.
  logic [SET_BITS-1:0] new_set_q;

  // A flush walks the slots, and sends an entry that only evicts down each chain.
  logic                 flushing_q, walking_q;
  logic [SLOT_BITS-1:0] walk_q;

  // The request that is being looked up may need an entry, so one is set aside for it.
  wire [7:0] vacancy  = first_clear(live_q);
  wire [7:0] promised = look_valid_q ? live_q | vacancy : live_q;

  assign req_ready = promised != 8'hff && tag_we == '0;

  wire accept      = req_valid && req_ready;
  wire start_flush = accept && req_op == FLUSH;
  wire walk        = walking_q && req_ready;
  wire flushed     = flushing_q && !walking_q && promised == 8'd0 && buffer_busy_q == 2'd0
                     && resp_free;

  wire [SET_BITS-1:0] next_set = walking_q ? walk_q[WAY_BITS+:SET_BITS]
                                           : req_addr[2+WORD_BITS+:SET_BITS];

  assign tag_en   = accept || walk || tag_we != '0;
  assign tag_addr = tag_we != '0 ? new_set_q : next_set;

  always_ff @(posedge clk) begin
    look_valid_q <= accept && !start_flush || walk;
    look_set_q   <= next_set;
    look_way_q   <= walk_q[WAY_BITS-1:0];
    if (accept) begin
      look_id_q   <= req_id;
      look_op_q   <= req_op;
      look_tag_q  <= req_addr[ADDR_BITS-1-:TAG_BITS];
      look_word_q <= req_addr[2+:WORD_BITS];
      look_data_q <= req_data;
      look_strb_q <= req_strb;
    end
    if (walk) walk_q <= walk_q + 1'b1;
    flushing_q <= start_flush || flushing_q && !flushed;
    walking_q  <= start_flush || walking_q && !(walk && &walk_q);
    if (rst) begin
      look_valid_q <= 1'b0;
      flushing_q   <= 1'b0;
      walking_q    <= 1'b0;
      walk_q       <= '0;
    end
  end

  // ---------------------------------------------------------------- Lookup
  // Each way of a set has a rank, from 0 for the most recently used.
  logic [SETS*WAYS*WAY_BITS-1:0] ranks_q;
  logic [WAY_BITS-1:0]           look_way;

  wire [WAYS*WAY_BITS-1:0] ranks = ranks_q[look_set_q*WAYS*WAY_BITS+:WAYS*WAY_BITS];
  wire [WAYS-1:0]          valid = valid_q[look_set_q*WAYS+:WAYS];
  wire [WAYS*WAY_BITS-1:0] ranks_d;
  wire [WAYS*TAG_BITS-1:0] tags;
  wire [WAYS-1:0]          matching, least_recent;

  for (genvar w = 0; w < WAYS; w++) begin : ways
    wire [WAY_BITS-1:0] rank      = ranks[w*WAY_BITS+:WAY_BITS];
    wire                overtaken = rank < ranks[look_way*WAY_BITS+:WAY_BITS];
    wire                stale     = tag_we[w] && new_set_q == look_set_q;
    wire [TAG_BITS-1:0] tag       = stale ? tag_wdata : tag_rdata[w*TAG_BITS+:TAG_BITS];

    assign tags[w*TAG_BITS+:TAG_BITS]    = tag;
    assign matching[w]                   = valid[w] && tag == look_tag_q;
    assign least_recent[w]               = &rank;
    assign ranks_d[w*WAY_BITS+:WAY_BITS] = look_way == w ? '0 : rank + WAY_BITS'(overtaken);
  end

  wire            look_flush = look_op_q == FLUSH;
  wire            look_hit   = look_valid_q && !look_flush && matching != '0;
  wire            look_miss  = look_valid_q && !look_flush && matching == '0;
  wire [WAYS-1:0] empty_way  = ~valid & (valid + 1'b1);
  wire [WAYS-1:0] chosen     = matching != '0 ? matching : &valid ? least_recent : empty_way;
  wire [2:0]      chosen_way = index_of(8'(chosen));

  assign look_way = look_flush ? look_way_q : chosen_way[WAY_BITS-1:0];

  wire [SLOT_BITS-1:0] look_slot = {look_set_q, look_way};

  always_ff @(posedge clk) begin
    tag_we    <= look_miss && !rst ? chosen : '0;
    tag_wdata <= look_tag_q;
    new_set_q <= look_set_q;
    for (int s = 0; s < SETS; s++) begin
      if (look_valid_q && look_set_q == SET_BITS'(s))
        ranks_q[s*WAYS*WAY_BITS+:WAYS*WAY_BITS] <= ranks_d;
    end
    if (rst) begin
      for (int s = 0; s < SETS * WAYS; s++) ranks_q[s*WAY_BITS+:WAY_BITS] <= WAY_BITS'(s);
    end
  end

  // ---------------------------------------------------------------- What each entry is ready for
  // The read beat that waits for the data RAM.
  logic        beat_valid_q, beat_last_q;
  logic [2:0]  beat_entry_q;
  logic [31:0] beat_data_q;

  // One bit for each entry.
  wire [7:0] allocate, retire, wants_ram, oldest_wanting, may_ask, oldest_asking;
  wire [7:0] same_slot, evicts_look_line, holds_victim, follows_target, inherits_failure;
  wire [7:0] must_evict, in_second_buffer, flush_done, bus_target;

  for (genvar e = 0; e < 8; e++) begin : entries
    // Earlier entries: all of them, those in this chain, and those that evict this entry's line.
    logic [7:0] older_q, ahead_q, evictors_q;

    always_ff @(posedge clk) begin
      older_q    <= (allocate[e] ? live_q : older_q) & ~retire;
      ahead_q    <= (allocate[e] ? same_slot : ahead_q) & ~retire;
      evictors_q <= (allocate[e] ? evicts_look_line : evictors_q) & ~retire;
    end

    wire [SLOT_BITS-1:0] slot = entry_slot[e];
    wire [SET_BITS-1:0]  set  = slot[WAY_BITS+:SET_BITS];
    wire [1:0]           line_buffered, victim_buffered;

    for (genvar b = 0; b < 2; b++) begin : buffers
      wire in_set = buffer_busy_q[b] && buffer_set[b] == set;
      assign line_buffered[b]   = in_set && buffer_tag[b] == entry_tag[e];
      assign victim_buffered[b] = in_set && buffer_tag[b] == entry_victim[e];
    end

    // A read must wait while an earlier miss has yet to move that line out of the data RAM.
    wire is_head  = live_q[e] && ahead_q == 8'd0;
    wire is_flush = entry_op[e] == FLUSH;
    wire can_get  = unasked_q[e] && (evictors_q & holds_victim) == 8'd0;

    wire can_evict   = buffer_busy_q != 2'b11 && victim_buffered == 2'd0;
    wire can_restore = can_get && line_buffered != 2'd0;
    wire can_fill    = beat_valid_q && beat_entry_q == e
                       && (resp_free || entry_op[e] != LOAD || answered_q[e]);
    wire can_access  = resp_free && !is_flush;

    assign same_slot[e]        = live_q[e] && slot == look_slot;
    assign evicts_look_line[e] = live_q[e] && set == look_set_q && entry_victim[e] == look_tag_q;
    assign must_evict[e]       = (unfilled_q[e] || is_flush) && dirty_q[slot];
    assign holds_victim[e]     = unfilled_q[e] && (!is_head || must_evict[e]);
    assign in_second_buffer[e] = line_buffered[1];
    assign flush_done[e]       = is_head && is_flush && !must_evict[e];

    assign wants_ram[e] = is_head && (must_evict[e] ? can_evict
                                    : unfilled_q[e] ? can_restore || can_fill : can_access);
    assign may_ask[e]   = can_get && line_buffered == 2'd0 && (ahead_q & unasked_q) == 8'd0;

    assign oldest_wanting[e] = wants_ram[e] && (older_q & wants_ram) == 8'd0;
    assign oldest_asking[e]  = may_ask[e] && (older_q & may_ask) == 8'd0;

    assign bus_target[e] = awaited_q[e] && entry_chain[e] == m_axi_rid
                           && (ahead_q & awaited_q) == 8'd0;
    assign follows_target[e]   = (ahead_q & bus_target) != 8'd0;
    assign inherits_failure[e] = !unfilled_q[e] && (ahead_q & retire & failed_q) != 8'd0
                                 && (ahead_q & ~retire) == 8'd0;
  end

  // ---------------------------------------------------------------- Read addresses
  wire       ask    = may_ask != 8'd0 && (!m_axi_arvalid || m_axi_arready);
  wire [2:0] asker  = index_of(oldest_asking);
  wire [7:0] asking = ask ? oldest_asking : 8'd0;

  wire [SLOT_BITS-1:0] asker_slot = entry_slot[asker];

  always_ff @(posedge clk) begin
    m_axi_arvalid <= !rst && (ask || m_axi_arvalid && !m_axi_arready);
    if (ask) begin
      m_axi_arid   <= entry_chain[asker];
      m_axi_araddr <= {entry_tag[asker], asker_slot[WAY_BITS+:SET_BITS], entry_word[asker], 2'd0};
    end
  end

  // ---------------------------------------------------------------- The data RAM
  // What the RAM did in the last cycle. An add, an eviction and a restore keep it until they end.
  logic                 adding_q, evicted_q, restored_q, moved_buffer_q;
  logic [SLOT_BITS-1:0] last_slot_q;
  logic [WORD_BITS-1:0] last_word_q;

  wire moving = (evicted_q || restored_q) && !(&last_word_q);
  wire locked = adding_q || moving;

  wire       from_table = wants_ram != 8'd0;
  wire       grant      = from_table && !locked;
  wire [2:0] winner     = index_of(oldest_wanting);
  wire [7:0] granted    = grant ? oldest_wanting : 8'd0;

  // The winner moves its victim to a buffer (evict), copies its line back from a buffer (restore),
  // stores a read beat (fill), or does its own operation (replay). A hit may skip the table.
  wire evict   = (granted & must_evict) != 8'd0;
  wire restore = (granted & ~must_evict & unasked_q) != 8'd0;
  wire fill    = (granted & ~must_evict & ~unasked_q & unfilled_q) != 8'd0;
  wire replay  = (granted & ~must_evict & ~unfilled_q) != 8'd0;
  wire direct  = look_hit && same_slot == 8'd0 && !from_table && !locked && resp_free;
  wire access  = replay || direct;

  wire [2:0]           id     = from_table ? entry_id[winner] : look_id_q;
  wire [1:0]           op     = from_table ? entry_op[winner] : look_op_q;
  wire [SLOT_BITS-1:0] slot   = from_table ? entry_slot[winner] : look_slot;
  wire [WORD_BITS-1:0] word   = from_table ? entry_word[winner] : look_word_q;
  wire [31:0]          data   = from_table ? entry_data[winner] : look_data_q;
  wire [3:0]           strb   = from_table ? entry_strb[winner] : look_strb_q;
  wire                 failed = (granted & failed_q) != 8'd0;

  wire modify       = access && op != LOAD && !failed;
  wire answer_early = fill && op == LOAD && !answered_q[winner];
  wire filled       = restore || fill && beat_last_q;
  wire restoring    = restore || moving && restored_q;
  wire free_buffer  = buffer_busy_q[0];
  wire moved_buffer = moving ? moved_buffer_q : evict ? free_buffer : in_second_buffer[winner];

  wire [SLOT_BITS-1:0] ram_slot = locked ? last_slot_q : slot;
  wire [WORD_BITS-1:0] ram_word = locked ? last_word_q + WORD_BITS'(moving)
                                : evict || restore ? '0 : word;

  logic [31:0] held_q;  // the operand of an add, and then any response's data
  logic        from_ram_q;

  assign data_en    = locked || grant || direct;
  assign data_addr  = {ram_slot, ram_word};
  assign data_we    = adding_q || restoring || fill ? 4'hf : modify && op == STORE ? strb : 4'h0;
  assign data_wdata = adding_q  ? data_rdata + held_q
                    : restoring ? buffer_data[{moved_buffer, ram_word}]
                    : fill      ? beat_data_q : data;

  always_ff @(posedge clk) begin
    adding_q       <= modify && op == ADD;
    evicted_q      <= evict || moving && evicted_q;
    restored_q     <= restoring;
    moved_buffer_q <= moved_buffer;
    last_slot_q    <= ram_slot;
    last_word_q    <= ram_word;
    if (evicted_q) buffer_data[{moved_buffer_q, last_word_q}] <= data_rdata;
    if (modify || evict) dirty_q[slot] <= modify;
    if (rst) begin
      adding_q   <= 1'b0;
      evicted_q  <= 1'b0;
      restored_q <= 1'b0;
      dirty_q    <= '0;
    end
  end

  // ---------------------------------------------------------------- Responses
  wire respond = access || answer_early || flushed;

  assign resp_data = from_ram_q ? data_rdata : held_q;

  always_ff @(posedge clk) begin
    resp_valid <= !rst && (respond || !resp_free);
    from_ram_q <= access;
    held_q     <= answer_early ? beat_data_q : access ? data : resp_data;
    if (respond) begin
      resp_id    <= id;
      resp_error <= failed;
    end
  end

  // ---------------------------------------------------------------- Read data
  logic        skid_valid_q, skid_last_q;
  logic [2:0]  skid_entry_q;
  logic [31:0] skid_data_q;

  assign m_axi_rready = !skid_valid_q;

  wire       take_beat = m_axi_rvalid && m_axi_rready;
  wire       bad_beat  = take_beat && m_axi_rresp[1];
  wire       beat_free = !beat_valid_q || fill;
  wire [2:0] target    = index_of(bus_target);

  always_ff @(posedge clk) begin
    if (m_axi_rready) begin
      skid_entry_q <= target;
      skid_data_q  <= m_axi_rdata;
      skid_last_q  <= m_axi_rlast;
    end
    if (beat_free) begin
      beat_valid_q <= skid_valid_q || m_axi_rvalid;
      beat_entry_q <= skid_valid_q ? skid_entry_q : target;
      beat_data_q  <= skid_valid_q ? skid_data_q : m_axi_rdata;
      beat_last_q  <= skid_valid_q ? skid_last_q : m_axi_rlast;
    end
    skid_valid_q <= !beat_free && (skid_valid_q || m_axi_rvalid);
    if (rst) begin
      beat_valid_q <= 1'b0;
      skid_valid_q <= 1'b0;
    end
  end

  // A failed line leaves its slot at once, unless a later miss has already claimed that.
  always_ff @(posedge clk) begin
    if (bad_beat && (follows_target & unfilled_q) == 8'd0) valid_q[entry_slot[target]] <= 1'b0;
    if (look_valid_q && !look_hit) valid_q[look_slot] <= look_miss;
    if (rst) valid_q <= '0;
  end

  // ---------------------------------------------------------------- Table updates
  // A new entry joins the chain of its slot, or starts one with an AXI ID that is not in use.
  wire [7:0] used_chains;

  for (genvar c = 0; c < 8; c++) begin : chains
    wire [7:0] members;
    for (genvar e = 0; e < 8; e++) begin : entries
      assign members[e] = live_q[e] && entry_chain[e] == 3'(c);
    end
    assign used_chains[c] = members != 8'd0;
  end

  wire [2:0] neighbour  = index_of(first_clear(~same_slot));
  wire [2:0] new_chain  = index_of(first_clear(used_chains));
  wire [2:0] look_chain = same_slot != 8'd0 ? entry_chain[neighbour] : new_chain;
  wire [7:0] missing    = look_miss ? vacancy : 8'd0;

  assign allocate = look_valid_q && !direct ? vacancy : 8'd0;
  assign retire   = flush_done | (replay || fill && beat_last_q && op == LOAD ? granted : 8'd0);

  always_ff @(posedge clk) begin
    // A burst wraps, so the word is the request's own again after the last beat.
    if (fill) entry_word[winner] <= word + 1'b1;
    if (allocate != 8'd0) begin
      entry_id[index_of(vacancy)]     <= look_id_q;
      entry_op[index_of(vacancy)]     <= look_op_q;
      entry_tag[index_of(vacancy)]    <= look_tag_q;
      entry_victim[index_of(vacancy)] <= tags[look_way*TAG_BITS+:TAG_BITS];
      entry_slot[index_of(vacancy)]   <= look_slot;
      entry_word[index_of(vacancy)]   <= look_word_q;
      entry_data[index_of(vacancy)]   <= look_data_q;
      entry_strb[index_of(vacancy)]   <= look_strb_q;
      entry_chain[index_of(vacancy)]  <= look_chain;
    end
    live_q     <= live_q & ~retire | allocate;
    unasked_q  <= unasked_q & ~asking & ~(restore ? granted : 8'd0) | missing;
    awaited_q  <= awaited_q & ~(take_beat && m_axi_rlast ? bus_target : 8'd0) | asking;
    unfilled_q <= unfilled_q & ~(filled ? granted : 8'd0) | missing;
    answered_q <= live_q & (answered_q | (fill ? granted : 8'd0));
    failed_q   <= live_q & (failed_q | inherits_failure | (bad_beat ? bus_target : 8'd0));
    if (rst) begin
      live_q     <= 8'd0;
      unasked_q  <= 8'd0;
      awaited_q  <= 8'd0;
      unfilled_q <= 8'd0;
    end
  end

  // ---------------------------------------------------------------- Write-backs
  // A burst may start while its line is still being evicted, which stays one word ahead.
  logic                 sending_q;
  logic [WORD_BITS-1:0] sent_words_q;

  wire aw_free = !m_axi_awvalid || m_axi_awready;
  wire w_free  = !m_axi_wvalid || m_axi_wready && m_axi_wlast;
  wire send    = buffer_unsent_q != 2'd0 && aw_free && w_free;
  wire to_send = !buffer_unsent_q[0];

  assign m_axi_awid   = {2'd0, sending_q};
  assign m_axi_awaddr = {buffer_tag[sending_q], buffer_set[sending_q], {WORD_BITS{1'b0}}, 2'd0};
  assign m_axi_wdata  = buffer_data[{sending_q, sent_words_q}];
  assign m_axi_wlast  = &sent_words_q;

  always_ff @(posedge clk) begin
    m_axi_awvalid <= send || !aw_free;
    m_axi_wvalid  <= send || !w_free;
    if (m_axi_wvalid && m_axi_wready) sent_words_q <= sent_words_q + 1'b1;
    if (send) begin
      sending_q                <= to_send;
      buffer_unsent_q[to_send] <= 1'b0;
    end
    if (evict) begin
      buffer_busy_q[free_buffer]   <= 1'b1;
      buffer_unsent_q[free_buffer] <= 1'b1;
      buffer_tag[free_buffer]      <= entry_victim[winner];
      buffer_set[free_buffer]      <= slot[WAY_BITS+:SET_BITS];
    end
    if (m_axi_bvalid) begin  // a failed write is sent again
      buffer_busy_q[m_axi_bid[0]]   <= m_axi_bresp[1];
      buffer_unsent_q[m_axi_bid[0]] <= m_axi_bresp[1];
    end
    if (rst) begin
      m_axi_awvalid   <= 1'b0;
      m_axi_wvalid    <= 1'b0;
      sent_words_q    <= '0;
      buffer_busy_q   <= 2'd0;
      buffer_unsent_q <= 2'd0;
    end
  end
endmodule
