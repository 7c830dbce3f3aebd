// Requests wait in a table, indexed by ID, that is also the store buffer. Each cycle has one RAM
// access and serves at most one request: the oldest that can go, or one that a refill beat passes.
// A line is given up only when all of it fits in the buffer of channel C, so D never waits for C.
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

  localparam logic [2:0] LOAD = 3'd0, STORE = 3'd1, LR = 3'd2, SC = 3'd3;
  localparam logic [2:0] SWAP = 3'd4, ADD = 3'd5, AND = 3'd6;
  localparam logic [2:0] GRANT = 3'd4, GRANT_DATA = 3'd5, RELEASE_ACK = 3'd6;
  localparam logic [1:0] TO_T = 2'd0, TO_N = 2'd2;
  localparam logic [1:0] N_TO_B = 2'd0, N_TO_T = 2'd1, B_TO_T = 2'd2;
  localparam logic [2:0] T_TO_B = 3'd0, T_TO_N = 3'd1, B_TO_N = 3'd2;
  localparam logic [2:0] T_TO_T = 3'd3, B_TO_B = 3'd4, N_TO_N = 3'd5;

  function automatic logic [2:0] encode(input logic [7:0] one_hot);
    encode = {|(one_hot & 8'hf0), |(one_hot & 8'hcc), |(one_hot & 8'haa)};
  endfunction

  function automatic logic [1:0] lowest(input logic [3:0] bits);
    lowest = bits[0] ? 2'd0 : bits[1] ? 2'd1 : bits[2] ? 2'd2 : 2'd3;
  endfunction

  // ---------------------------------------------------------------- State
  // The tags, by slot: {set, way}. A slot is busy from its Acquire to its GrantAck.
  logic [11:INDEX]   tag_q [2*SETS];
  logic [2*SETS-1:0] valid_q, owned_q, dirty_q, busy_q;
  logic [SETS-1:0]   recent_q;

  // The requests. `older_q` has the waiting requests before each, and `same_q` those to its word.
  logic [7:0]  waiting_q;
  logic [2:0]  op_q    [8];
  logic [11:0] line_q  [8];
  logic [1:0]  word_q  [8];
  logic [3:0]  mask_q  [8];
  logic [31:0] data_q  [8];
  logic [7:0]  older_q [8];
  logic [7:0]  same_q  [8];

  // The misses, by source. An Acquire and the Release of its victim share one.
  logic [3:0]     acquiring_q, granted_q, releasing_q;
  logic [INDEX:0] target_q   [4];
  logic [11:0]    released_q [4];
  logic [1:0]     sink_q     [4];
  logic [1:0]     beat_q, acked_q;

  logic           probe_q, evict_next_q;
  logic [11:0]    probe_line_q;
  logic [1:0]     cap_q;

  logic           reserved_q;
  logic [INDEX:0] reserved_slot_q;
  logic [3:0]     timer_q;

  // The RAM's accesses that follow from an earlier cycle: an atomic's write, and words 1 to 3 for C.
  logic           modify_q;
  logic [INDEX:0] last_slot_q;
  logic [1:0]     last_word_q, readout_q;

  wire [2*SETS-1:0] used = valid_q | busy_q;

  // ---------------------------------------------------------------- Channels B and D
  wire [INDEX-1:0] probe_set  = probe_line_q[INDEX-1:0];
  wire [11:INDEX]  probe_tag  = probe_line_q[11:INDEX];
  wire             probe_way0 = valid_q[{probe_set, 1'b0}] && tag_q[{probe_set, 1'b0}] == probe_tag;
  wire             probe_way1 = valid_q[{probe_set, 1'b1}] && tag_q[{probe_set, 1'b1}] == probe_tag;
  wire             probe_hit  = probe_q && (probe_way0 || probe_way1);
  wire [INDEX:0]   probe_slot = {probe_set, probe_way1};

  assign b_ready = !probe_q;
  assign d_ready = !modify_q && readout_q == 2'd0;

  wire           d_taken    = d_valid && d_ready;
  wire           refill     = d_taken && d_opcode == GRANT_DATA;
  wire           grant_ends = refill ? beat_q == 2'd3 : d_taken && d_opcode == GRANT;
  wire           grants_t   = d_param == TO_T;
  wire [INDEX:0] grant_slot = target_q[d_source];

  // ---------------------------------------------------------------- What each request waits for
  wire [7:0]     is_load, is_store, present, on_reserved, closes_pair;
  wire [7:0]     ready, needs, filling, on_beat, same_word;
  wire [7:0]     writes_lane [4];
  wire [INDEX:0] slot [8];

  for (genvar i = 0; i < 8; i++) begin : g_request
    wire [11:0]      line  = line_q[i];
    wire [3:0]       mask  = mask_q[i];
    wire [INDEX-1:0] index = line[INDEX-1:0];
    wire             way0  = used[{index, 1'b0}] && tag_q[{index, 1'b0}] == line[11:INDEX];
    wire             way1  = used[{index, 1'b1}] && tag_q[{index, 1'b1}] == line[11:INDEX];
    wire [INDEX:0]   place = {index, way1};
    wire [3:0]       forwarded;

    for (genvar b = 0; b < 4; b++) begin : g_lane
      assign forwarded[b] = |(same_q[i] & writes_lane[b]);
    end

    wire is_sc       = op_q[i] == SC;
    wire first_write = (older_q[i] & ~is_load) == 8'd0;
    wire in_order    = is_load[i] ? (same_q[i] & ~is_store) == 8'd0
                                  : same_q[i] == 8'd0 && first_write;
    wire can_read    = present[i] && valid_q[place] || (mask & ~forwarded) == 4'd0;
    // An LR lets a waiting probe go first, or a loop of them could keep it out for ever.
    wire yields      = op_q[i] == LR && probe_hit && probe_slot == place;
    wire can_write   = present[i] && owned_q[place] && !yields;
    wire upgrades    = !is_load[i] && !owned_q[place] && !busy_q[place];

    assign slot[i]        = place;
    assign is_load[i]     = op_q[i] == LOAD;
    assign is_store[i]    = op_q[i] == STORE;
    assign present[i]     = waiting_q[i] && (way0 || way1);
    assign on_reserved[i] = reserved_q && present[i] && place == reserved_slot_q;
    assign closes_pair[i] = on_reserved[i] && is_sc && first_write;
    assign ready[i]       = waiting_q[i] && in_order && (is_load[i] ? can_read : is_sc || can_write);
    assign needs[i]       = waiting_q[i] && !is_sc && (!present[i] || upgrades);
    assign filling[i]     = present[i] && place == grant_slot;
    assign on_beat[i]     = filling[i] && in_order && word_q[i] == beat_q
                            && (is_load[i] || is_store[i] && grants_t);
    assign same_word[i]   = line == req_line && word_q[i] == req_word;
  end

  for (genvar b = 0; b < 4; b++) begin : g_writers
    wire [7:0] writers;
    for (genvar i = 0; i < 8; i++) begin : g_bit
      wire [3:0] mask = mask_q[i];
      assign writers[i] = mask[b];
    end
    assign writes_lane[b] = writers;
  end

  // The reserved line stays until its SC has had time to come, and then until that is served.
  wire holding = reserved_q && timer_q != 4'd0 || closes_pair != 8'd0;

  // ---------------------------------------------------------------- The next miss
  wire [7:0] first_miss;
  wire [1:0] usable;
  wire [3:0] blocks_miss, blocks_probe;

  wire [2:0]       miss_id   = encode(first_miss);
  wire [11:0]      miss_line = line_q[miss_id];
  wire [INDEX-1:0] miss_set  = miss_line[INDEX-1:0];
  wire             upgrade   = present[miss_id];

  for (genvar i = 0; i < 8; i++) begin : g_first_miss
    assign first_miss[i] = needs[i] && (older_q[i] & needs) == 8'd0;
  end

  // A request may take a way from a younger one only, so the requests of one set can't thrash.
  for (genvar w = 0; w < 2; w++) begin : g_way
    wire [INDEX:0] place = {miss_set, 1'(w)};
    wire [7:0]     users;
    for (genvar i = 0; i < 8; i++) begin : g_user
      assign users[i] = present[i] && slot[i] == place;
    end
    assign usable[w] = !busy_q[place] && !(holding && reserved_slot_q == place)
                       && (users & older_q[miss_id]) == 8'd0;
  end

  for (genvar m = 0; m < 4; m++) begin : g_released
    assign blocks_miss[m]  = releasing_q[m] && released_q[m] == miss_line;
    assign blocks_probe[m] = releasing_q[m] && released_q[m] == probe_line_q;
  end

  wire           recent_way = recent_q[miss_set];
  wire           victim_way = !used[{miss_set, 1'b0}] ? 1'b0
                            : !used[{miss_set, 1'b1}] ? 1'b1
                            : usable[!recent_way] ? !recent_way : recent_way;
  wire [INDEX:0] victim     = {miss_set, victim_way};
  wire [INDEX:0] miss_slot  = upgrade ? slot[miss_id] : victim;
  wire [3:0]     idle       = ~(acquiring_q | releasing_q);
  wire [1:0]     source     = lowest(idle);
  wire           evicts     = !upgrade && valid_q[victim];
  wire           can_miss   = needs != 8'd0 && idle != 4'd0 && blocks_miss == 4'd0
                              && (!a_valid || a_ready) && (upgrade || usable[victim_way]);

  // ---------------------------------------------------------------- The next message on C
  logic [1:0] sent_q;

  wire c_free      = !c_valid || c_ready && (!c_opcode[0] || sent_q == 2'd3);
  wire wants_evict = can_miss && evicts;
  wire wants_ack   = probe_q && blocks_probe == 4'd0
                     && !(holding && probe_hit && probe_slot == reserved_slot_q);
  wire for_probe   = wants_ack && !(wants_evict && evict_next_q);

  wire [INDEX:0] out_slot  = for_probe ? probe_slot : victim;
  wire [11:0]    out_line  = for_probe ? probe_line_q : {tag_q[victim], miss_set};
  wire [1:0]     out_cap   = for_probe ? cap_q : TO_N;
  wire           out_held  = for_probe ? probe_hit : wants_evict;
  wire           out_dirty = out_held && dirty_q[out_slot];

  wire send     = (wants_ack || wants_evict) && c_free && !(out_dirty && (refill || modify_q));
  wire gives_up = send && out_held;
  wire read_out = send && out_dirty;
  wire evict    = send && !for_probe;
  wire acquire  = evict || can_miss && !evicts;

  // ---------------------------------------------------------------- The request that is served
  wire [7:0] leaving, pick;
  wire [7:0] eligible = refill ? on_beat : d_ready && !read_out ? ready & ~leaving : 8'd0;

  for (genvar i = 0; i < 8; i++) begin : g_pick
    assign leaving[i] = gives_up && !is_load[i] && slot[i] == out_slot;
    assign pick[i]    = eligible[i] && (older_q[i] & eligible) == 8'd0;
  end

  wire           serve     = eligible != 8'd0;
  wire [2:0]     id        = encode(pick);
  wire [2:0]     op        = op_q[id];
  wire [3:0]     lanes     = mask_q[id];
  wire [INDEX:0] hit_slot  = slot[id];
  wire           stores    = serve && (op == STORE || op == SC && on_reserved[id]);
  wire           modifies  = serve && op[2];
  wire [7:0]     remaining = waiting_q & ~pick;

  // A load takes each byte from the youngest store before it. Other requests bring their own.
  wire [31:0] merged;
  wire [3:0]  supplied;

  for (genvar b = 0; b < 4; b++) begin : g_forward
    wire [7:0] writers = same_q[id] & writes_lane[b];
    wire [7:0] youngest;
    for (genvar i = 0; i < 8; i++) begin : g_youngest
      assign youngest[i] = writers[i] && (writers & ~older_q[i]) == 8'(1 << i);
    end
    wire [31:0] word = data_q[op == LOAD ? encode(youngest) : id];
    assign supplied[b]    = op == LOAD ? writers != 8'd0 : lanes[b];
    assign merged[8*b+:8] = supplied[b] ? word[8*b+:8] : d_data[8*b+:8];
  end

  always_ff @(posedge clk) begin
    waiting_q <= remaining;
    if (serve) begin
      for (int i = 0; i < 8; i++) begin
        older_q[i] <= older_q[i] & ~pick;
        same_q[i]  <= same_q[i] & ~pick;
      end
    end
    if (req_valid) begin
      waiting_q[req_id] <= 1'b1;
      op_q[req_id]      <= req_op;
      line_q[req_id]    <= req_line;
      word_q[req_id]    <= req_word;
      mask_q[req_id]    <= req_mask;
      data_q[req_id]    <= req_data;
      older_q[req_id]   <= remaining;
      same_q[req_id]    <= remaining & same_word;
    end
    if (rst) waiting_q <= 8'd0;
  end

  // ---------------------------------------------------------------- The RAM and the response
  logic [31:0] held_q;
  logic [3:0]  held_lanes_q;
  logic [2:0]  last_op_q;

  wire [31:0] modified = last_op_q == SWAP ? held_q
                       : last_op_q == ADD ? ram_rdata + held_q
                       : last_op_q == AND ? ram_rdata & held_q
                       : ram_rdata > held_q ? ram_rdata : held_q;

  assign ram_en    = !d_ready || refill || read_out || serve;
  assign ram_we    = modify_q || refill ? 4'hf : stores ? lanes : 4'h0;
  assign ram_wdata = modify_q ? modified : stores ? merged : d_data;
  assign ram_addr  = modify_q ? {last_slot_q, last_word_q}
                   : !d_ready ? {last_slot_q, readout_q}
                   : refill ? {grant_slot, beat_q}
                   : read_out ? {out_slot, 2'd0} : {hit_slot, word_q[id]};

  for (genvar b = 0; b < 4; b++) begin : g_response
    assign rsp_data[8*b+:8] = held_lanes_q[b] ? held_q[8*b+:8] : ram_rdata[8*b+:8];
  end

  always_ff @(posedge clk) begin
    rsp_valid    <= serve;
    rsp_id       <= id;
    modify_q     <= modifies;
    last_op_q    <= op;
    last_slot_q  <= ram_addr[INDEX+2:2];
    last_word_q  <= ram_addr[1:0];
    held_q       <= op == SC ? {31'd0, !stores} : merged;
    held_lanes_q <= refill || op == SC ? 4'hf : op == LOAD ? supplied : 4'h0;
    if (rst) begin
      rsp_valid <= 1'b0;
      modify_q  <= 1'b0;
    end
  end

  // ---------------------------------------------------------------- The reservation
  always_ff @(posedge clk) begin
    if (timer_q != 4'd0) timer_q <= timer_q - 4'd1;
    if (gives_up && out_slot == reserved_slot_q && out_cap != TO_T) reserved_q <= 1'b0;
    if (serve && op == SC) reserved_q <= 1'b0;
    if (serve && op == LR) begin
      reserved_q      <= 1'b1;
      reserved_slot_q <= hit_slot;
      timer_q         <= 4'd15;
    end
    if (rst) reserved_q <= 1'b0;
  end

  // ---------------------------------------------------------------- The tags
  always_ff @(posedge clk) begin
    if (serve && present[id]) recent_q[hit_slot[INDEX:1]] <= hit_slot[0];
    if (stores || modifies) dirty_q[hit_slot] <= 1'b1;
    if (gives_up) begin
      dirty_q[out_slot] <= 1'b0;
      if (out_cap != TO_T) owned_q[out_slot] <= 1'b0;
      if (out_cap == TO_N) valid_q[out_slot] <= 1'b0;
    end
    if (acquire) begin
      busy_q[miss_slot] <= 1'b1;
      tag_q[miss_slot]  <= miss_line[11:INDEX];
    end
    if (grant_ends) begin
      valid_q[grant_slot] <= 1'b1;
      owned_q[grant_slot] <= grants_t;
    end
    if (e_valid && e_ready) busy_q[target_q[acked_q]] <= 1'b0;
    if (rst) begin
      valid_q  <= '0;
      owned_q  <= '0;
      dirty_q  <= '0;
      busy_q   <= '0;
      recent_q <= '0;
    end
  end

  // ---------------------------------------------------------------- Channels A and E
  // A GrantAck waits until the requests that the Grant made ready are served, and so do probes.
  wire [3:0] can_ack;
  wire [1:0] next_ack = lowest(can_ack);

  for (genvar m = 0; m < 4; m++) begin : g_waiters
    logic [7:0] waiters_q;
    always_ff @(posedge clk) begin
      waiters_q <= (grant_ends && d_source == 2'(m) ? filling : waiters_q) & ~pick;
    end
    assign can_ack[m] = granted_q[m] && (waiters_q & ready) == 8'd0;
  end

  assign e_sink = sink_q[acked_q];

  always_ff @(posedge clk) begin
    if (a_ready) a_valid <= 1'b0;
    if (acquire) begin
      a_valid             <= 1'b1;
      a_param             <= upgrade ? B_TO_T : is_load[miss_id] ? N_TO_B : N_TO_T;
      a_source            <= source;
      a_line              <= miss_line;
      acquiring_q[source] <= 1'b1;
      releasing_q[source] <= evict;
      target_q[source]    <= miss_slot;
      released_q[source]  <= out_line;
    end
    if (refill) beat_q <= beat_q + 2'd1;
    if (grant_ends) begin
      granted_q[d_source] <= 1'b1;
      sink_q[d_source]    <= d_sink;
    end
    if (d_taken && d_opcode == RELEASE_ACK) releasing_q[d_source] <= 1'b0;
    if (e_valid && e_ready) begin
      e_valid              <= 1'b0;
      acquiring_q[acked_q] <= 1'b0;
    end
    if (can_ack != 4'd0 && (!e_valid || e_ready)) begin
      e_valid             <= 1'b1;
      acked_q             <= next_ack;
      granted_q[next_ack] <= 1'b0;
    end
    if (rst) begin
      a_valid     <= 1'b0;
      e_valid     <= 1'b0;
      acquiring_q <= 4'd0;
      granted_q   <= 4'd0;
      releasing_q <= 4'd0;
      beat_q      <= 2'd0;
    end
  end

  // ---------------------------------------------------------------- Channel C
  // A line is read out in four cycles in a row. Each word is offered as it arrives, and also kept.
  logic [31:0] buffer_q [4];
  logic        arriving_q;

  wire [2:0] from_t = out_cap == TO_T ? T_TO_T : out_cap == TO_N ? T_TO_N : T_TO_B;
  wire [2:0] from_b = out_cap == TO_N ? B_TO_N : B_TO_B;

  assign c_data = arriving_q && last_word_q == sent_q ? ram_rdata : buffer_q[sent_q];

  always_ff @(posedge clk) begin
    if (b_valid && b_ready) begin
      probe_q      <= 1'b1;
      probe_line_q <= b_line;
      cap_q        <= b_param;
    end
    arriving_q <= read_out || readout_q != 2'd0;
    if (read_out || readout_q != 2'd0) readout_q <= readout_q + 2'd1;
    if (arriving_q) buffer_q[last_word_q] <= ram_rdata;
    if (c_ready) sent_q <= sent_q + 2'd1;
    if (c_free) c_valid <= send;
    if (send) begin
      c_opcode     <= {1'b1, evict, out_dirty};
      c_param      <= !out_held ? N_TO_N : owned_q[out_slot] ? from_t : from_b;
      c_source     <= source;
      c_line       <= out_line;
      sent_q       <= 2'd0;
      evict_next_q <= for_probe;
      if (for_probe) probe_q <= 1'b0;
    end
    if (rst) begin
      c_valid      <= 1'b0;
      probe_q      <= 1'b0;
      readout_q    <= 2'd0;
      evict_next_q <= 1'b0;
    end
  end
endmodule
