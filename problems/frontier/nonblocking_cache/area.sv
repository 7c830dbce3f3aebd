// Every request waits in the table entry of its ID, and one age matrix gives the data RAM to the oldest that
// can use it. A miss keeps only its victim's tag, and the read ID is the set, so SETS is at most 8. Responses
// come straight from the RAM, which reads again while the CPU pauses. Payloads are in latches, with one write
// buffer. The price is a RAM cycle for each load miss, and a long stall for a miss on a line just evicted.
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

  // The carry ripples two bits at a time.
  function automatic logic [31:0] ripple_sum(input logic [31:0] a, input logic [31:0] b);
    logic [31:0] g, p;
    logic        carry;
    g     = a & b;
    p     = a ^ b;
    carry = 1'b0;
    for (int i = 0; i < 32; i += 2) begin
      ripple_sum[i+:2] = p[i+:2] ^ {g[i] | p[i] & carry, carry};
      carry            = (g[i+1] | p[i+1] & g[i]) | (p[i+1] & p[i]) & carry;
    end
  endfunction

  assign m_axi_arlen   = 8'(LINE_WORDS - 1);
  assign m_axi_arsize  = 3'd2;
  assign m_axi_arburst = 2'b10;
  assign m_axi_awid    = 3'd0;
  assign m_axi_awlen   = 8'(LINE_WORDS - 1);
  assign m_axi_awsize  = 3'd2;
  assign m_axi_awburst = 2'b01;
  assign m_axi_wstrb   = 4'hf;
  assign m_axi_bready  = 1'b1;

  // A clock that is gated by an OR rests high, and its enable comes from flops alone. Its latches are open in
  // the second half of an enabled cycle, and its flops load at the end of that cycle.

  // ---------------------------------------------------------------- Shared state
  // An entry may owe a response, wait for its line, and have a dirty victim to evict. It is blocked while an
  // earlier entry has the same slot (a set and a way).
  logic [7:0] owed_q, unfilled_q, evicts_q, blocked_q, failed_q;
  wire  [7:0] live = owed_q | unfilled_q | evicts_q;
  wire  [7:0] same_slot, holds_look_line, winner, followers;

  logic                writing_q;
  logic [TAG_BITS-1:0] write_tag_l;
  logic [SET_BITS-1:0] write_set_l;

  // ---------------------------------------------------------------- Read data
  // A beat goes through to the RAM in the cycle that takes it, or else is held. A bad beat is always held.
  logic                held_q, held_last_q, held_bad_q;
  logic [SET_BITS-1:0] held_set_q;
  logic [31:0]         beat_l;

  assign m_axi_rready = !held_q;

  wire beat_clk = clk || held_q;

  always_latch if (!beat_clk) beat_l = m_axi_rdata;

  always_ff @(posedge beat_clk) begin
    held_set_q  <= m_axi_rid[SET_BITS-1:0];
    held_last_q <= m_axi_rlast;
    held_bad_q  <= m_axi_rresp[1];
  end

  wire                bad_beat   = held_q && held_bad_q;
  wire                beat_valid = held_q || m_axi_rvalid && !m_axi_rresp[1];
  wire                beat_last  = held_q ? held_last_q : m_axi_rlast;
  wire [SET_BITS-1:0] beat_set   = held_q ? held_set_q : m_axi_rid[SET_BITS-1:0];

  // ---------------------------------------------------------------- Accepting requests
  // A flush stays in this stage and counts through the slots. Its entry evicts each, and at last responds.
  logic                 look_valid_q, tags_fresh_q, look_flush_q, look_writes_q, walked_q;
  logic [2:0]           look_id_q;
  logic [TAG_BITS-1:0]  look_tag_q;
  logic [SET_BITS-1:0]  look_set_q;
  logic [WAY_BITS-1:0]  walk_way_q;
  logic [WORD_BITS-1:0] look_word_q;
  logic                 asking_q, hazard_q;

  wire look = tags_fresh_q && !asking_q && !bad_beat
              && (!look_flush_q || live == 8'd0 && !(walked_q && writing_q));
  wire walk = look && look_flush_q && !walked_q;

  // A load is answered from its first beat. Its ID may then come again, so requests wait for the last beat.
  assign req_ready = (!look_valid_q || look && !look_flush_q) && !bad_beat && (unfilled_q & ~owed_q) == 8'd0;

  wire       accept    = req_valid && req_ready;
  wire       req_flush = req_op == FLUSH;
  wire [3:0] req_bytes = req_op == STORE ? req_strb : 4'd0;
  wire       req_clk   = clk || !req_ready;
  wire       walk_clk  = clk || !(req_ready || walk);
  wire       look_clk  = clk || !look;

  wire [SET_BITS-1:0] req_set = req_addr[2+WORD_BITS+:SET_BITS];

  always_ff @(posedge req_clk) begin
    look_id_q     <= req_id;
    look_flush_q  <= req_flush;
    look_writes_q <= req_op[1] || req_bytes != 4'd0;
    look_tag_q    <= req_addr[ADDR_BITS-1-:TAG_BITS];
    look_word_q   <= req_addr[2+:WORD_BITS];
  end

  always_ff @(posedge walk_clk) begin
    if (req_ready) {walked_q, look_set_q, walk_way_q} <= {1'b0, req_flush ? '0 : req_set, WAY_BITS'(0)};
    else {walked_q, look_set_q, walk_way_q} <= {1'b0, look_set_q, walk_way_q} + 1'b1;
  end

  // ---------------------------------------------------------------- Lookup
  // A set's row has a bit for each pair of ways, which says that the higher was used later. Rows follow the
  // tags, in request order. No lookup runs beside a bad beat, which takes the port to empty its slot.
  wire [SETS*ROW_BITS-1:0] rows;
  wire [PAIRS-1:0]         order, order_d;
  wire [WAYS-1:0]          valid, dirty, matching, least_recent, chosen, emptied;
  wire                     invalidate;

  wire [SET_BITS-1:0] row = bad_beat ? held_set_q : look_set_q;

  logic [ROW_BITS-1:0] row_bits;

  always_comb begin
    row_bits = '0;
    for (int s = 0; s < SETS; s++) row_bits |= rows[s*ROW_BITS+:ROW_BITS] & {ROW_BITS{row == SET_BITS'(s)}};
  end

  assign {order, valid, dirty} = row_bits;

  wire [WAYS-1:0] used = bad_beat ? '0 : chosen;

  for (genvar w = 0; w < WAYS; w++) begin : ways
    wire [WAYS-1:0] used_later;
    for (genvar v = 0; v < WAYS; v++) begin : pairs
      localparam int PAIR = v > w ? v * (v - 1) / 2 + w : w * (w - 1) / 2 + v;
      if (v > w) begin : higher
        assign used_later[v] = order[PAIR];
        assign order_d[PAIR] = used[v] || order[PAIR] && !used[w];
      end else if (v < w) begin : lower
        assign used_later[v] = !order[PAIR];
      end else begin : itself
        assign used_later[v] = 1'b1;
      end
    end
    assign least_recent[w] = &used_later;
    assign matching[w]     = valid[w] && tag_rdata[w*TAG_BITS+:TAG_BITS] == look_tag_q;
  end

  wire hit  = matching != '0 && !look_flush_q;
  wire miss = look && !hit && !look_flush_q;

  assign chosen = look_flush_q ? WAYS'(1) << walk_way_q
                : hit ? matching : &valid ? least_recent : ~valid & (valid + 1'b1);

  wire [WAY_BITS-1:0] look_way     = WAY_BITS'(index_of(8'(chosen)));
  wire                victim_dirty = !hit && (chosen & valid & dirty) != '0;
  wire [TAG_BITS-1:0] victim_tag   = tag_rdata[look_way*TAG_BITS+:TAG_BITS];

  wire [WAYS-1:0] valid_d = valid & ~used & ~emptied | (look_flush_q ? '0 : used);
  wire [WAYS-1:0] dirty_d = dirty & ~(hit ? '0 : used) | (look_writes_q ? used : '0);

  logic was_reset_q;

  always_ff @(posedge clk) was_reset_q <= rst;

  for (genvar s = 0; s < SETS; s++) begin : sets
    logic [ROW_BITS-1:0] row_q;

    wire row_clk = clk || !(was_reset_q || (look || bad_beat) && row == SET_BITS'(s));

    always_ff @(posedge row_clk) row_q <= was_reset_q ? '0 : {order_d, valid_d, dirty_d};

    assign rows[s*ROW_BITS+:ROW_BITS] = row_q;
  end

  // A miss writes its tag at once, so the next request reads its tags again.
  wire reread = look_valid_q && !look;

  assign tag_en    = req_valid || look_valid_q;
  assign tag_we    = miss ? chosen : '0;
  assign tag_addr  = reread || miss ? look_set_q : req_set;
  assign tag_wdata = look_tag_q;

  // ---------------------------------------------------------------- Read addresses
  // A miss on a line that has yet to be written back waits until all write-backs have ended.
  logic [TAG_BITS-1:0]  ask_tag_l;
  logic [SET_BITS-1:0]  ask_set_l;
  logic [WORD_BITS-1:0] ask_word_l;

  always_latch if (!look_clk) {ask_tag_l, ask_set_l, ask_word_l} = {look_tag_q, look_set_q, look_word_q};

  assign m_axi_arvalid = asking_q && !hazard_q;
  assign m_axi_arid    = 3'(ask_set_l);
  assign m_axi_araddr  = {ask_tag_l, ask_set_l, ask_word_l, 2'd0};

  wire in_buffer = writing_q && write_tag_l == look_tag_q && write_set_l == look_set_q;

  always_ff @(posedge clk) begin
    look_valid_q <= !rst && (accept || reread || walk);
    tags_fresh_q <= !rst && (accept && !req_flush && !miss || reread);
    asking_q     <= !rst && (miss || asking_q && (hazard_q || !m_axi_arready));
    hazard_q     <= asking_q ? hazard_q && (writing_q || evicts_q != 8'd0)
                             : miss && (in_buffer || holds_look_line != 8'd0);
  end

  // ---------------------------------------------------------------- The table
  localparam int FIELD_BITS = TAG_BITS + SLOT_BITS + WORD_BITS + 5;

  // What the RAM did in the last cycle. An add, an eviction and a load's first beat keep it for longer.
  logic                 adding_q, evicted_q, early_q;
  logic [SLOT_BITS-1:0] last_slot_q;
  logic [WORD_BITS-1:0] last_word_q;

  wire moving = evicted_q && !(&last_word_q);
  wire locked = adding_q || early_q || moving || resp_valid && !resp_ready;

  wire [TAG_BITS-1:0]  victim;
  wire [SLOT_BITS-1:0] slot;
  wire [WORD_BITS-1:0] word;
  wire [3:0]           bytes;
  wire                 is_add;

  wire [7:0] look_entry = 8'd1 << look_id_q;
  wire [7:0] entering   = look ? look_entry : 8'd0;
  wire [7:0] granted    = locked ? 8'd0 : winner;
  wire [7:0] filling    = granted & unfilled_q & ~evicts_q;
  wire [7:0] replaying  = granted & ~unfilled_q & ~evicts_q;
  wire [7:0] evicting   = writing_q ? 8'd0 : granted;
  wire [7:0] adding_to  = adding_q ? 8'd1 << resp_id : 8'd0;
  wire [7:0] operand_of = adding_to | replaying;
  wire [7:0] wants_ram, successor;

  wire [63:0]             older;  // bit 8e+o: entry o came before entry e
  wire [8*FIELD_BITS-1:0] all_fields;
  wire [8*32-1:0]         all_operands;

  for (genvar e = 0; e < 8; e++) begin : entries
    logic [31:0]          data_l;
    logic [3:0]           bytes_l;
    logic                 add_l;
    logic [TAG_BITS-1:0]  victim_l;
    logic [SET_BITS-1:0]  set_q;
    logic [WAY_BITS-1:0]  way_q;
    logic [WORD_BITS-1:0] word_q;
    logic                 word_enable_l;

    // Every free entry captures the request bus, and the one that is named then stops.
    wire in_use    = live[e] || look_valid_q && look_entry[e] || adding_to[e];
    wire data_clk  = clk || in_use;
    wire entry_clk = clk || !entering[e];
    wire word_clk  = clk && word_enable_l;

    always_latch if (!clk) word_enable_l = entering[e] || filling[e];

    always_latch if (!data_clk) {data_l, bytes_l, add_l} = {req_data, req_bytes, req_op == ADD};
    always_latch if (!entry_clk) victim_l = victim_tag;
    always_ff @(posedge entry_clk) {set_q, way_q} <= {look_set_q, look_way};

    // A burst wraps, so the word is the request's own again after the last beat.
    always_ff @(posedge word_clk) word_q <= unfilled_q[e] ? word + 1'b1 : look_word_q;

    for (genvar o = 0; o < e; o++) begin : ages
      logic older_q;

      always_ff @(posedge look_clk) older_q <= look_entry[e] || older_q && !look_entry[o];

      assign older[8*e+o] = older_q;
      assign older[8*o+e] = !older_q;
    end
    assign older[9*e] = 1'b0;

    assign same_slot[e]       = set_q == look_set_q && way_q == look_way;
    assign holds_look_line[e] = evicts_q[e] && set_q == look_set_q && victim_l == look_tag_q;
    assign followers[e]       = blocked_q[e] && {set_q, way_q} == slot;

    // Every miss in a beat's set bids for it. The oldest owns it, and loses only to an older entry.
    assign wants_ram[e] = beat_valid && unfilled_q[e] && set_q == beat_set
                          || !blocked_q[e] && (evicts_q[e] ? !writing_q : owed_q[e] && !unfilled_q[e]);
    assign winner[e]    = wants_ram[e] && (older[8*e+:8] & wants_ram) == 8'd0;
    assign successor[e] = followers[e] && (older[8*e+:8] & followers) == 8'd0;

    assign all_fields[e*FIELD_BITS+:FIELD_BITS] = {victim_l, set_q, way_q, word_q, bytes_l, add_l};
    assign all_operands[e*32+:32]               = data_l;
  end

  // ---------------------------------------------------------------- The data RAM
  wire fill   = filling != 8'd0;
  wire replay = replaying != 8'd0;
  wire evict  = (evicting & evicts_q) != 8'd0;

  logic [FIELD_BITS-1:0] fields;
  logic [31:0]           operand;

  always_comb begin
    fields  = '0;
    operand = beat_l & {32{fill}};
    for (int e = 0; e < 8; e++) begin
      fields  |= all_fields[e*FIELD_BITS+:FIELD_BITS] & {FIELD_BITS{winner[e]}};
      operand |= all_operands[e*32+:32] & {32{operand_of[e]}};
    end
  end

  assign {victim, slot, word, bytes, is_add} = fields;

  wire is_load = bytes == 4'd0 && !is_add;
  wire failed  = (winner & failed_q) != 8'd0 || fill && bad_beat;
  wire early   = fill && is_load && (winner & owed_q) != 8'd0;
  wire retire  = replay || fill && is_load && beat_last;

  wire [SLOT_BITS-1:0] ram_slot = locked ? last_slot_q : slot;
  wire [WORD_BITS-1:0] ram_word = locked ? last_word_q + WORD_BITS'(moving) : evict ? '0 : word;

  assign data_en    = locked || wants_ram != 8'd0;
  assign data_addr  = {ram_slot, ram_word};
  assign data_we    = fill || adding_q && resp_ready ? 4'hf : replay && !failed ? bytes : 4'h0;
  assign data_wdata = ripple_sum(operand, data_rdata & {32{adding_q}});
  assign resp_data  = data_rdata;

  // A failed line leaves its slot, unless a later miss has already claimed that.
  assign invalidate = fill && bad_beat && (followers & unfilled_q) == 8'd0;
  assign emptied    = invalidate ? WAYS'(1) << slot[WAY_BITS-1:0] : '0;

  logic unlocked_l;

  always_latch if (!clk) unlocked_l = !locked;

  wire unlocked_clk = clk && unlocked_l;

  always_ff @(posedge unlocked_clk) begin
    last_slot_q <= slot;
    resp_id     <= index_of(winner);
    resp_error  <= failed;
  end

  always_ff @(posedge clk) begin
    last_word_q <= ram_word;
    held_q      <= !rst && (held_q || m_axi_rvalid) && !fill;
    resp_valid  <= !rst && (replay || early_q || resp_valid && !resp_ready);
    adding_q    <= !rst && (replay && is_add && !failed || adding_q && !resp_ready);
    evicted_q   <= !rst && (evict || moving);
    early_q     <= !rst && early;
  end

  // ---------------------------------------------------------------- Table updates
  // A failure passes down a slot's entries as far as the next miss, which then has nothing to evict.
  wire [7:0] unblocked = retire ? successor : 8'd0;
  wire [7:0] heir      = failed ? unblocked : 8'd0;
  wire       must_wait = (same_slot & live & ~(retire ? winner : 8'd0)) != 8'd0;

  wire [7:0] owed_d     = owed_q & ~(replay || early ? winner : 8'd0) | (walk ? 8'd0 : entering);
  wire [7:0] unfilled_d = unfilled_q & ~(beat_last ? filling : 8'd0) | (miss ? look_entry : 8'd0);
  wire [7:0] evicts_d   = evicts_q & ~evicting & ~heir | (victim_dirty ? entering : 8'd0);
  wire [7:0] blocked_d  = blocked_q & ~unblocked | (must_wait ? entering : 8'd0);
  wire [7:0] failed_d   = live & failed_q | heir & ~unfilled_q | (bad_beat ? filling : 8'd0);

  always_ff @(posedge clk) begin
    owed_q     <= rst ? 8'd0 : owed_d;
    unfilled_q <= rst ? 8'd0 : unfilled_d;
    evicts_q   <= rst ? 8'd0 : evicts_d;
    blocked_q  <= rst ? 8'd0 : blocked_d;
    failed_q   <= failed_d;
  end

  // ---------------------------------------------------------------- Write-backs
  // A burst starts with its eviction. Each word passes through its open latch in the cycle after it is read.
  logic [WORD_BITS-1:0]     sent_q;
  wire  [32*LINE_WORDS-1:0] buffer;

  for (genvar w = 0; w < LINE_WORDS; w++) begin : buffer_words
    logic [31:0] word_l;

    wire word_clk = clk || !(evicted_q && last_word_q == WORD_BITS'(w));

    always_latch if (!word_clk) word_l = data_rdata;

    assign buffer[32*w+:32] = word_l;
  end

  wire write_clk = clk || writing_q;
  wire send      = evict || m_axi_bvalid && m_axi_bresp[1];

  always_latch if (!write_clk) {write_tag_l, write_set_l} = {victim, slot[WAY_BITS+:SET_BITS]};

  assign m_axi_awaddr = {write_tag_l, write_set_l, WORD_BITS'(0), 2'd0};
  assign m_axi_wdata  = buffer[32*sent_q+:32];
  assign m_axi_wlast  = &sent_q;

  always_ff @(posedge clk) begin
    writing_q     <= !rst && (send || writing_q && !m_axi_bvalid);
    m_axi_awvalid <= !rst && (send || m_axi_awvalid && !m_axi_awready);
    m_axi_wvalid  <= !rst && (send || m_axi_wvalid && !(m_axi_wready && m_axi_wlast));
    sent_q        <= m_axi_wvalid ? sent_q + WORD_BITS'(m_axi_wready) : '0;
  end
endmodule
