// The scheme of area.sv, cut into short paths. One bus for each direction shows a master's offer to its
// slave. "Ordered" bursts have ID 3 at every slave and start in the order of one queue. "Direct" bursts keep
// their own ID: atomics, which run alone, and those of master 1 that the floors require to be passed.
// Masters and targets are one-hot. A bus admits a burst every other cycle at most, so all bookkeeping
// happens a cycle after the decision. That costs flops, and a few cycles of latency.
module axi_crossbar #(
  parameter int MASTERS = 2,
  parameter int SLAVES  = 3
) (
  input  logic                  clk,
  input  logic                  rst,
  input  logic [MASTERS-1:0]    s_axi_arvalid,
  output logic [MASTERS-1:0]    s_axi_arready,
  input  logic [2*MASTERS-1:0]  s_axi_arid,
  input  logic [10*MASTERS-1:0] s_axi_araddr,
  input  logic [4*MASTERS-1:0]  s_axi_arlen,
  output logic [MASTERS-1:0]    s_axi_rvalid,
  input  logic [MASTERS-1:0]    s_axi_rready,
  output logic [2*MASTERS-1:0]  s_axi_rid,
  output logic [8*MASTERS-1:0]  s_axi_rdata,
  output logic [2*MASTERS-1:0]  s_axi_rresp,
  output logic [MASTERS-1:0]    s_axi_rlast,
  input  logic [MASTERS-1:0]    s_axi_awvalid,
  output logic [MASTERS-1:0]    s_axi_awready,
  input  logic [2*MASTERS-1:0]  s_axi_awid,
  input  logic [10*MASTERS-1:0] s_axi_awaddr,
  input  logic [4*MASTERS-1:0]  s_axi_awlen,
  input  logic [MASTERS-1:0]    s_axi_awatop,
  input  logic [MASTERS-1:0]    s_axi_wvalid,
  output logic [MASTERS-1:0]    s_axi_wready,
  input  logic [8*MASTERS-1:0]  s_axi_wdata,
  input  logic [MASTERS-1:0]    s_axi_wlast,
  output logic [MASTERS-1:0]    s_axi_bvalid,
  input  logic [MASTERS-1:0]    s_axi_bready,
  output logic [2*MASTERS-1:0]  s_axi_bid,
  output logic [2*MASTERS-1:0]  s_axi_bresp,
  output logic [SLAVES-1:0]     m_axi_arvalid,
  input  logic [SLAVES-1:0]     m_axi_arready,
  output logic [2*SLAVES-1:0]   m_axi_arid,
  output logic [10*SLAVES-1:0]  m_axi_araddr,
  output logic [4*SLAVES-1:0]   m_axi_arlen,
  input  logic [SLAVES-1:0]     m_axi_rvalid,
  output logic [SLAVES-1:0]     m_axi_rready,
  input  logic [2*SLAVES-1:0]   m_axi_rid,
  input  logic [8*SLAVES-1:0]   m_axi_rdata,
  input  logic [2*SLAVES-1:0]   m_axi_rresp,
  input  logic [SLAVES-1:0]     m_axi_rlast,
  output logic [SLAVES-1:0]     m_axi_awvalid,
  input  logic [SLAVES-1:0]     m_axi_awready,
  output logic [2*SLAVES-1:0]   m_axi_awid,
  output logic [10*SLAVES-1:0]  m_axi_awaddr,
  output logic [4*SLAVES-1:0]   m_axi_awlen,
  output logic [SLAVES-1:0]     m_axi_awatop,
  output logic [SLAVES-1:0]     m_axi_wvalid,
  input  logic [SLAVES-1:0]     m_axi_wready,
  output logic [8*SLAVES-1:0]   m_axi_wdata,
  output logic [SLAVES-1:0]     m_axi_wlast,
  input  logic [SLAVES-1:0]     m_axi_bvalid,
  output logic [SLAVES-1:0]     m_axi_bready,
  input  logic [2*SLAVES-1:0]   m_axi_bid,
  input  logic [2*SLAVES-1:0]   m_axi_bresp
);
  localparam int M = MASTERS;
  localparam int N = 12;       // entries in the ring of writes
  localparam int ERRORS = 3;   // the target that answers decode errors

  // A signal of every slave, and that of the error target.
  function automatic [3:0] of_targets(input [SLAVES-1:0] slaves, input errors);
    of_targets = {errors, 3'(slaves)};
  endfunction

  function automatic [3:0] lowest(input [3:0] set);
    lowest = set & ~{|set[2:0], |set[1:0], set[0], 1'b0};
  endfunction

  function automatic [3:0] one_hot(input [1:0] value);
    one_hot = {value == 2'd3, value == 2'd2, value == 2'd1, value == 2'd0};
  endfunction

  function automatic [3:0] target_of(input [1:0] region);
    target_of = of_targets(SLAVES'(one_hot(region)), SLAVES == 3 ? &region : region[1]);
  endfunction

  // Master 1 may send ID 0 directly to slave 0, and ID 1 to slave 0 or 1.
  function automatic suits_direct(input [1:0] id, input [1:0] region);
    suits_direct = !id[1] && !region[1] && (id[0] || !region[0]);
  endfunction

  logic         atomic_q;                // only one master's atomics are in progress
  logic         reads_turn_q;            // a read goes before the next atomic
  logic [M-1:0] direct_master_q;
  logic [1:0]   error_id_q;
  logic [3:0]   r_busy_q, b_busy_q;      // direct bursts that await an answer, by ID
  logic         r_directs_q, b_directs_q;
  logic         r_shared_q, w_shared_q;  // a master other than 0 has ordered bursts
  logic         r_at_2_q, w_at_0_q;      // since it was last idle, this direction has used that slave
  logic         r_idle_q, all_idle_q;
  logic         w_ahead_q;               // some address has gone before its connection
  logic         error_r_q, error_b_q, error_last_q, error_starts_q;
  logic [3:0]   error_left_q, error_len_q;

  // The address buses.
  wire [M-1:0]    ar_turn, aw_turn, ar_master, aw_master, ar_asks, aw_asks, ar_go, aw_go;
  wire [4*M-1:0]  ar_targets, aw_targets;
  wire [14*M-1:0] ar_offers;
  wire [15*M-1:0] aw_offers;
  wire [3:0]      ar_target, aw_target, arvalid, awvalid, ar_len, aw_len;
  wire [1:0]      ar_id, aw_id;
  wire [7:0]      ar_offset, aw_offset;
  wire            ar_shown, aw_shown, aw_atop;
  crossbar_bus #(.M(M)) ar_bus (
    .clk, .rst, .valid(s_axi_arvalid), .ready(s_axi_arready), .master(ar_turn), .shown_master(ar_master),
    .asks(ar_asks), .go(|ar_go), .target(ar_target), .shown(ar_shown), .slave_valid(arvalid),
    .slave_ready(of_targets(m_axi_arready, !error_r_q && !error_starts_q))
  );
  crossbar_bus #(.M(M)) aw_bus (
    .clk, .rst, .valid(s_axi_awvalid), .ready(s_axi_awready), .master(aw_turn), .shown_master(aw_master),
    .asks(aw_asks), .go(|aw_go), .target(aw_target), .shown(aw_shown), .slave_valid(awvalid),
    .slave_ready(of_targets(m_axi_awready, 1'b1))
  );
  crossbar_select #(.N(M), .WIDTH(4)) ar_decode (.which(ar_turn), .words(ar_targets), .word(ar_target));
  crossbar_select #(.N(M), .WIDTH(4)) aw_decode (.which(aw_turn), .words(aw_targets), .word(aw_target));
  crossbar_select #(.N(M), .WIDTH(14)) ar_fields (
    .which(ar_master), .words(ar_offers), .word({ar_id, ar_offset, ar_len})
  );
  crossbar_select #(.N(M), .WIDTH(15)) aw_fields (
    .which(aw_master), .words(aw_offers), .word({aw_atop, aw_id, aw_offset, aw_len})
  );

  // What was admitted at the last edge.
  logic r_push_q, r_direct_q, w_push_q, w_early_q, w_direct_q, w_atomic_q, ar_ordered_q, aw_ordered_q;

  for (genvar s = 0; s < SLAVES; s++) begin : g_address
    assign m_axi_araddr[10*s +: 10] = {2'(s), ar_offset};
    assign m_axi_awaddr[10*s +: 10] = {2'(s), aw_offset};
  end
  assign m_axi_arvalid = arvalid[SLAVES-1:0];
  assign m_axi_awvalid = awvalid[SLAVES-1:0];
  assign m_axi_arid = {SLAVES{ar_ordered_q ? 2'd3 : ar_id}};
  assign m_axi_awid = {SLAVES{aw_ordered_q ? 2'd3 : aw_id}};
  assign m_axi_arlen = {SLAVES{ar_len}};
  assign m_axi_awlen = {SLAVES{aw_len}};
  assign m_axi_awatop = {SLAVES{aw_atop}};

  // Reads. The queue's oldest entry connects its master to its target, once both are free.
  wire [M-1:0]   r_head, r_linked, r_ends, r_open, r_room, r_direct_ends;
  wire [1:0]     r_head_id;
  wire [3:0]     r_head_target;
  wire [4*M-1:0] r_targets;
  wire [2*M-1:0] r_ids;
  wire           r_empty, r_full;
  logic [3:0]    r_probe_q;
  logic          r_probing_q;
  wire [M-1:0]   r_head_fits;
  wire [M-1:0]   r_link = r_probing_q ? '0 : r_head & r_head_fits;
  crossbar_queue #(.N(8), .M(M), .WIDTH(6)) r_queue (
    .clk, .rst, .push(r_push_q), .d({ar_master, ar_id, arvalid}), .empty(r_empty), .full(r_full),
    .head(r_head), .q({r_head_id, r_head_target}), .pop(r_link)
  );
  crossbar_fit #(.M(M), .HANDOVER(M > 2)) r_fit (
    .linked(r_linked), .ends(r_ends), .targets(r_targets), .wanted({M{r_head_target}}), .fits(r_head_fits)
  );

  // Targets offer {ID, last, response, data}.
  wire [3:0]      rvalid = of_targets(m_axi_rvalid, error_r_q);
  wire [4*13-1:0] r_beats;
  wire [3:0]      r_last, r_tagged_3;
  for (genvar t = 0; t < 4; t++) begin : g_r_beat
    if (t < SLAVES) begin : g_slave
      assign r_beats[13*t +: 13] = {m_axi_rid[2*t +: 2], m_axi_rlast[t], m_axi_rresp[2*t +: 2],
                                    m_axi_rdata[8*t +: 8]};
    end else begin : g_errors
      assign r_beats[13*t +: 13] = {error_id_q, error_last_q, 2'd3, 8'd0};
    end
    assign r_last[t] = r_beats[13*t + 10];
    assign r_tagged_3[t] = t >= 2 || r_beats[13*t + 12];
  end

  // A direct beat that is seen waiting gets a connection for that beat alone. While master 1 awaits direct
  // reads, it also listens to master 0's slave, which may send one at any time.
  logic [3:0] rready, r_in_use;
  wire  [3:0] r_waiting = rvalid & (atomic_q ? 4'hf : ~r_tagged_3) & ~r_in_use;
  wire        r_probe_fits = (r_probe_q & r_in_use) == '0;
  logic       r_listens_q;
  logic       r_yields_q;  // master 1 could not take a beat from master 0's slave
  always_comb begin
    {rready, r_in_use} = '0;
    for (int m = 0; m < M; m++) begin
      rready |= r_open[m] ? r_targets[4*m +: 4] : 4'd0;
      r_in_use |= r_linked[m] ? r_targets[4*m +: 4] : 4'd0;
    end
  end
  assign m_axi_rready = rready[SLAVES-1:0];

  for (genvar m = 0; m < M; m++) begin : g_r_master
    logic       linked_q, direct_q;
    logic [3:0] target_q;
    logic [1:0] id_q;
    wire        listens = m == 1 && r_listens_q && !linked_q;
    wire [12:0] own, other;
    wire [3:0]  mine = m == 0 && !direct_q ? rvalid & r_tagged_3 : rvalid;
    crossbar_select #(.N(4), .WIDTH(13)) own_beat (.which(target_q), .words(r_beats), .word(own));
    assign other = r_targets[0] ? r_beats[12:0] : r_beats[25:13];
    wire        own_push = r_open[m] && |(target_q & mine);
    wire        other_push = m == 1 && r_open[0] && !atomic_q && |(r_targets[3:0] & rvalid & ~r_tagged_3);
    wire [12:0] beat = listens ? other : {direct_q ? own[12:11] : id_q, own[10:0]};
    assign r_open[m] = linked_q && r_room[m] && !(m == 0 && r_yields_q);
    assign r_ends[m] = r_open[m] && (direct_q || |(target_q & mine & r_last));
    assign r_direct_ends[m] = r_open[m] && direct_q && own[10] || other_push && other[10];
    assign r_ids[2*m +: 2] = beat[12:11];
    assign r_linked[m] = linked_q;
    assign r_targets[4*m +: 4] = target_q;

    always_ff @(posedge clk) begin
      linked_q <= !rst && (linked_q && !r_ends[m] || r_link[m]
                           || r_probing_q && r_probe_fits && direct_master_q[m]);
      if (!linked_q || r_ends[m]) begin
        {direct_q, id_q} <= {r_probing_q, r_head_id};
        target_q <= r_probing_q ? r_probe_q : r_head_target;
      end
    end
    crossbar_fifo #(.WIDTH(13)) fifo (
      .clk, .rst, .room(r_room[m]), .push(own_push || other_push), .d(beat),
      .valid(s_axi_rvalid[m]), .ready(s_axi_rready[m]),
      .q({s_axi_rid[2*m +: 2], s_axi_rlast[m], s_axi_rresp[2*m +: 2], s_axi_rdata[8*m +: 8]}), .top()
    );
  end

  // Write data. An address connects its master at once, or goes ahead and waits in a queue.
  wire [M-1:0]   w_head, w_linked, w_ends, w_valid, w_head_fits, w_bus_fits;
  wire [3:0]     w_head_target;
  wire [4*M-1:0] w_targets;
  wire [9*M-1:0] w_beats;
  wire [M-1:0]   aw_may_link, aw_links_alone;
  wire           early_empty;
  wire [M-1:0]   w_link = w_head & w_head_fits;
  wire [M-1:0]   links_now = w_ahead_q ? '0 : w_bus_fits;
  crossbar_queue #(.N(N), .M(M), .WIDTH(4)) w_queue (
    .clk, .rst, .push(w_early_q), .d({aw_master, awvalid}), .empty(early_empty), .full(),
    .head(w_head), .q(w_head_target), .pop(w_link)
  );
  crossbar_fit #(.M(M), .HANDOVER(M > 2)) w_head_fit (
    .linked(w_linked), .ends(w_ends), .targets(w_targets), .wanted({M{w_head_target}}), .fits(w_head_fits)
  );
  crossbar_fit #(.M(M), .HANDOVER(0)) w_bus_fit (
    .linked(w_linked), .ends(w_ends), .targets(w_targets), .wanted(aw_targets), .fits(w_bus_fits)
  );

  wire [3:0] wready = of_targets(m_axi_wready, !error_b_q);
  for (genvar m = 0; m < M; m++) begin : g_w_master
    logic       linked_q;
    logic [3:0] target_q;
    wire        last;
    wire        ready = linked_q && |(wready & target_q);
    assign w_ends[m] = ready && last;
    assign w_linked[m] = linked_q;
    assign w_targets[4*m +: 4] = target_q;
    always_ff @(posedge clk) begin
      linked_q <= !rst && (linked_q && !w_ends[m] || w_link[m] || aw_may_link[m] && links_now[m]
                           || aw_links_alone[m]);
      if (!linked_q || w_ends[m]) target_q <= w_ahead_q ? w_head_target : aw_targets[4*m +: 4];
    end
    crossbar_fifo #(.WIDTH(9)) fifo (
      .clk, .rst, .room(s_axi_wready[m]), .push(s_axi_wvalid[m] && s_axi_wready[m]),
      .d({s_axi_wlast[m], s_axi_wdata[8*m +: 8]}), .valid(w_valid[m]), .ready, .q(w_beats[9*m +: 9]),
      .top(last)
    );
  end

  logic error_w_ends;
  always_comb begin
    m_axi_wvalid = '0;
    error_w_ends = 1'b0;
    for (int m = 0; m < M; m++) begin
      error_w_ends |= w_ends[m] && w_targets[4*m + ERRORS];
      for (int s = 0; s < SLAVES; s++) begin
        m_axi_wvalid[s] |= w_linked[m] && w_targets[4*m + s] && w_valid[m];
        if (m == 0 || w_linked[m] && w_targets[4*m + s]) begin
          {m_axi_wlast[s], m_axi_wdata[8*s +: 8]} = w_beats[9*m +: 9];
        end
      end
    end
  end

  // Write responses are taken one at a time. An ordered one belongs to its target's oldest unanswered entry.
  logic [3:0]    bready_q;
  logic          b_seen_q, b_direct_q, b_valid_q, b_popped_q;
  logic [M-1:0]  b_master_q;
  logic [3:0]    b_in_q, b_out_q;
  logic [N-1:0]  answered_q, from_head_q;
  wire  [N-1:0]  ring_tail, ring_head;
  wire           w_empty, w_full;
  wire  [3:0]    bvalid = of_targets(m_axi_bvalid, error_b_q);
  wire  [3:0]    b_pick = lowest(bvalid);
  wire  [15:0]   b_offers;
  wire  [3:0]    b_picked;
  wire  [4*N-1:0] b_oldest;
  wire  [N-1:0]  b_owner;
  assign m_axi_bready = bready_q[SLAVES-1:0];
  crossbar_ring #(.N(N)) w_ring (
    .clk, .rst, .push(w_push_q), .pop(b_popped_q), .tail(ring_tail), .head(ring_head),
    .empty(w_empty), .single(), .full(w_full)
  );
  crossbar_select #(.N(4), .WIDTH(4)) b_offer (.which(bready_q), .words(b_offers), .word(b_picked));

  logic [3:0] b_ordered_q;  // the target whose ordered response is being taken
  wire  [3:0] b_is_direct;
  crossbar_select #(.N(4), .WIDTH(N)) b_entry (.which(b_ordered_q), .words(b_oldest), .word(b_owner));
  for (genvar t = 0; t < 4; t++) begin : g_b_target
    if (t < SLAVES) begin : g_slave
      assign b_offers[4*t +: 4] = {m_axi_bid[2*t +: 2], m_axi_bresp[2*t +: 2]};
    end else begin : g_errors
      assign b_offers[4*t +: 4] = {error_id_q, 2'd3};
    end
    assign b_is_direct[t] = atomic_q || t < 2 && !b_offers[4*t + 3];

    logic [N-1:0] unanswered_q, oldest_q;
    wire  [N-1:0] early = unanswered_q & from_head_q;
    always_ff @(posedge clk) begin
      for (int i = 0; i < N; i++) begin
        oldest_q[i] <= unanswered_q[i] && (from_head_q[i] ? (early & N'((1 << i) - 1)) == '0
                                           : (early | unanswered_q & N'((1 << i) - 1)) == '0);
      end
      unanswered_q <= rst ? '0 : unanswered_q & ~(b_ordered_q[t] ? oldest_q : '0)
                                 | (w_push_q && awvalid[t] ? ring_tail : '0);
    end
    assign b_oldest[N*t +: N] = oldest_q;
  end

  wire [(M+4)*N-1:0] w_answers;
  wire [M+3:0]       head_answer;
  logic [M+1:0]      w_entry_q;
  logic [N-1:0]      w_written_q, b_owner_q;
  for (genvar i = 0; i < N; i++) begin : g_write
    logic [M+1:0] owner_q;
    logic [1:0]   resp_q;
    always_ff @(posedge clk) begin
      if (w_written_q[i]) owner_q <= w_entry_q;
      if (b_owner_q[i]) resp_q <= b_in_q[1:0];
    end
    assign w_answers[(M+4)*i +: M+4] = {owner_q, resp_q};
  end
  crossbar_select #(.N(N), .WIDTH(M + 4)) w_oldest (.which(ring_head), .words(w_answers), .word(head_answer));

  // A direct response waits in `b_in_q` until the output is free.
  logic b_held_q;
  wire  b_looks = !b_seen_q && !b_held_q;
  wire  b_pop = |(ring_head & answered_q) && !b_valid_q && !b_held_q;
  assign s_axi_bvalid = b_valid_q ? b_master_q : '0;
  assign s_axi_bid = {M{b_out_q[3:2]}};
  assign s_axi_bresp = {M{b_out_q[1:0]}};
  always_ff @(posedge clk) begin
    w_entry_q <= {aw_master, aw_id};
    w_written_q <= w_push_q ? ring_tail : '0;
    b_seen_q <= b_looks && |bvalid;
    bready_q <= b_looks ? b_pick : '0;
    b_ordered_q <= b_looks ? b_pick & ~b_is_direct : '0;
    b_direct_q <= b_looks && |(b_pick & b_is_direct);
    if (b_seen_q) b_in_q <= b_picked;
    b_owner_q <= b_owner;
    b_held_q <= b_direct_q || b_held_q && b_valid_q;
    b_popped_q <= b_pop;
    answered_q <= answered_q & ~(b_popped_q ? ring_head : '0) | b_owner_q;
    if (b_popped_q) from_head_q <= ring_head[N-1] ? '1 : from_head_q << 1;
    b_valid_q <= b_valid_q ? (s_axi_bready & b_master_q) == '0 : b_pop || b_held_q;
    if (!b_valid_q) {b_master_q, b_out_q} <= b_held_q ? {direct_master_q, b_in_q} : head_answer;
    if (rst) {b_seen_q, bready_q, b_ordered_q, b_direct_q, b_held_q, b_valid_q, b_popped_q} <= '0;
    if (rst) {answered_q, b_owner_q, from_head_q} <= {{2*N{1'b0}}, {N{1'b1}}};
  end

  // Admission. Ordered reads make slaves wait for each other, and so do addresses that go ahead. A cycle
  // needs two slaves in both sets. So both may exist only with no read at slave 2 and no write at slave 0.
  // Reads announce themselves a cycle early, so that each direction need look only at the other's flops.
  logic        ar_asked_q, atomic_asked_q;
  wire [M-1:0] ar_direct, aw_direct, atomic_go, direct_go, w_push, ar_far;
  wire         r_quiet = r_idle_q && !ar_asked_q;
  for (genvar m = 0; m < M; m++) begin : g_admit
    wire [1:0] arid = s_axi_arid[2*m +: 2];
    wire [1:0] awid = s_axi_awid[2*m +: 2];
    wire [1:0] ar_region = s_axi_araddr[10*m + 8 +: 2];
    wire [1:0] aw_region = s_axi_awaddr[10*m + 8 +: 2];
    assign ar_targets[4*m +: 4] = target_of(ar_region);
    assign aw_targets[4*m +: 4] = target_of(aw_region);
    assign ar_offers[14*m +: 14] = {arid, s_axi_araddr[10*m +: 8], s_axi_arlen[4*m +: 4]};
    assign aw_offers[15*m +: 15] = {s_axi_awatop[m], awid, s_axi_awaddr[10*m +: 8], s_axi_awlen[4*m +: 4]};
    assign ar_direct[m] = m == 1 && suits_direct(arid, ar_region) && !r_shared_q;
    assign aw_direct[m] = m == 1 && suits_direct(awid, aw_region) && !w_shared_q;
    assign ar_far[m] = ar_asks[m] && ar_region[1];

    wire ar_fits = ar_direct[m] ? !r_busy_q[{1'b0, arid[0]}] : m == 0 || !r_directs_q;
    assign ar_go[m] = ar_asks[m] && ar_fits && !r_full && !atomic_q && !r_quiet
                      && (reads_turn_q || !atomic_asked_q) && (r_at_2_q || !ar_region[1])
                      && !(w_ahead_q && (w_at_0_q || awvalid[0] || r_at_2_q));

    wire may_go_ahead = !b_directs_q && (r_quiet || !r_at_2_q && !w_at_0_q && aw_region != 2'd0);
    wire atomic_fits = atomic_q ? direct_master_q[m] && !aw_targets[4*m + ERRORS] : all_idle_q;
    wire plain_asks = aw_asks[m] && !s_axi_awatop[m] && !atomic_q && !w_full;
    wire atomic_ok = aw_asks[m] && s_axi_awatop[m] && atomic_fits && !reads_turn_q;
    wire direct_ok = plain_asks && aw_direct[m] && !b_busy_q[{1'b0, awid[0]}];
    wire ordered_ok = plain_asks && !aw_direct[m] && (m == 0 || !b_directs_q);

    // Atomics and direct writes have cycles to spare, so they wait until the connections are all free.
    wire free = !w_ahead_q && w_linked == '0;
    assign atomic_go[m] = atomic_ok && free;
    assign direct_go[m] = direct_ok && free;
    assign w_push[m] = ordered_ok && (links_now[m] || may_go_ahead);
    assign aw_may_link[m] = ordered_ok;
    assign aw_links_alone[m] = atomic_go[m] || direct_go[m];
    assign aw_go[m] = aw_links_alone[m] || w_push[m];
  end

  wire  [1:0] r_ended_id;
  crossbar_select #(.N(M), .WIDTH(2)) r_ended (.which(direct_master_q), .words(r_ids), .word(r_ended_id));
  logic       r_ended_q;
  logic [1:0] r_ended_id_q;
  wire  [3:0] r_starts = (r_direct_q ? one_hot(ar_id) : 4'd0) | (w_atomic_q ? one_hot(aw_id) : 4'd0);
  wire  [3:0] b_starts = w_atomic_q || w_direct_q ? one_hot(aw_id) : 4'd0;
  wire  [3:0] r_stops = r_ended_q ? one_hot(r_ended_id_q) : 4'd0;
  wire  [3:0] b_stops = b_held_q && !b_valid_q ? one_hot(b_in_q[3:2]) : 4'd0;
  wire        goes_ahead = |(w_push & ~links_now);
  wire        r_idle = r_empty && r_head == '0 && r_linked == '0 && !ar_shown;
  wire        w_idle = w_empty && w_linked == '0 && !aw_shown;
  wire        error_moves = error_r_q && rready[ERRORS];

  always_ff @(posedge clk) begin
    r_push_q <= |(ar_go & ~ar_direct);
    r_direct_q <= |(ar_go & ar_direct);
    {w_push_q, w_early_q, w_direct_q, w_atomic_q} <= {|w_push, goes_ahead, |direct_go, |atomic_go};
    if (!ar_shown) ar_ordered_q <= (ar_turn & ar_direct) == '0;
    if (!aw_shown) aw_ordered_q <= (aw_turn & (aw_direct | s_axi_awatop)) == '0;
    w_ahead_q <= goes_ahead || w_early_q || !early_empty || w_head != '0;

    r_idle_q <= r_idle && !ar_asked_q;
    ar_asked_q <= |s_axi_arvalid;
    atomic_asked_q <= |(aw_asks & s_axi_awatop);
    all_idle_q <= atomic_asked_q && !reads_turn_q && r_idle && w_idle && !r_directs_q && !b_directs_q;
    atomic_q <= |atomic_go || w_atomic_q || atomic_q && (r_directs_q || b_directs_q);
    reads_turn_q <= (atomic_q || reads_turn_q && !ar_shown) && ar_asked_q;
    direct_master_q <= !atomic_q ? M'(2) : w_atomic_q ? aw_master : direct_master_q;
    if (w_atomic_q && awvalid[ERRORS]) error_id_q <= aw_id;

    r_busy_q <= r_busy_q & ~r_stops | r_starts;
    b_busy_q <= b_busy_q & ~b_stops | b_starts;
    r_directs_q <= r_direct_q || w_atomic_q || |r_busy_q;
    b_directs_q <= w_direct_q || w_atomic_q || |b_busy_q;
    r_listens_q <= r_direct_q || r_listens_q && |r_busy_q;
    r_yields_q <= (r_direct_q || r_listens_q) && (r_probing_q || r_linked[1] && !r_room[1]
                                                  || s_axi_rvalid[1] && !s_axi_rready[1]);
    {r_ended_q, r_ended_id_q} <= {|r_direct_ends, r_ended_id};
    r_probing_q <= |r_waiting && !r_probing_q && (r_linked & direct_master_q) == '0;
    r_probe_q <= lowest(r_waiting);

    r_shared_q <= r_push_q && !ar_master[0] || r_shared_q && !r_idle;
    w_shared_q <= w_push_q && !aw_master[0] || w_shared_q && !w_idle;
    r_at_2_q <= |ar_far || r_at_2_q && !r_idle;
    w_at_0_q <= awvalid[0] || w_at_0_q && !w_idle;

    error_starts_q <= arvalid[ERRORS] && !error_r_q && !error_starts_q || w_atomic_q && awvalid[ERRORS];
    error_len_q <= w_atomic_q ? aw_len : ar_len;
    error_r_q <= error_starts_q || error_r_q && !(error_moves && error_last_q);
    if (error_starts_q) {error_left_q, error_last_q} <= {error_len_q, error_len_q == 4'd0};
    else if (error_moves) {error_left_q, error_last_q} <= {error_left_q - 4'd1, error_left_q == 4'd1};
    error_b_q <= error_w_ends || error_b_q && !bready_q[ERRORS];

    if (rst) begin
      {r_push_q, r_direct_q, w_push_q, w_early_q, w_direct_q, w_atomic_q, w_ahead_q} <= '0;
      {atomic_q, reads_turn_q, r_busy_q, b_busy_q, r_listens_q, r_ended_q, r_probing_q, all_idle_q} <= '0;
      {r_shared_q, w_shared_q, r_at_2_q, w_at_0_q, error_starts_q, error_r_q, error_b_q} <= '0;
    end
  end
endmodule

// Looks at one master until its address has gone, so nobody starves. The master's ready follows the slave's.
module crossbar_bus #(parameter int M = 2) (
  input  logic         clk,
  input  logic         rst,
  input  logic [M-1:0] valid,
  output logic [M-1:0] ready,
  output logic [M-1:0] master,
  output logic [M-1:0] shown_master,
  output logic [M-1:0] asks,
  input  logic         go,
  input  logic [3:0]   target,
  output logic         shown,
  output logic [3:0]   slave_valid,
  input  logic [3:0]   slave_ready
);
  logic [3:0]  target_q;
  wire         taken = shown && |(target_q & slave_ready);
  wire [M-1:0] next = {master[M-2:0], master[M-1]};
  wire [M-1:0] following = M == 2 || |(valid & next) ? next : {next[M-2:0], next[M-1]};
  logic [M-1:0] looks_q;  // `master`, but not while its address is being taken
  wire          moves = (taken || !shown && asks == '0) && |(valid & ~master);
  wire [M-1:0]  master_d = rst || M > 2 && valid == '0 ? M'(1) : moves ? following : master;
  assign asks = shown ? '0 : valid & looks_q;
  assign slave_valid = shown ? target_q : '0;

  always_ff @(posedge clk) begin
    shown <= !rst && (go || shown && !taken);
    if (!shown) {shown_master, target_q} <= {master, target};
    ready <= taken ? master : '0;
    master <= master_d;
    looks_q <= shown ? master_d & ~master : master_d;
  end
endmodule

// Whether each master is free after this edge, and so is the target that it wants. Without HANDOVER, a
// target rests for a cycle between two masters.
module crossbar_fit #(parameter int M = 2, parameter bit HANDOVER = 0) (
  input  logic [M-1:0]   linked,
  input  logic [M-1:0]   ends,
  input  logic [4*M-1:0] targets,
  input  logic [4*M-1:0] wanted,
  output logic [M-1:0]   fits
);
  for (genvar m = 0; m < M; m++) begin : g_master
    wire [M-1:0] blocks;
    for (genvar k = 0; k < M; k++) begin : g_other
      assign blocks[k] = linked[k] && (k == m ? !ends[k] : !(HANDOVER && ends[k])
                                                           && |(targets[4*k +: 4] & wanted[4*m +: 4]));
    end
    assign fits[m] = blocks == '0;
  end
endmodule

// A ring of words {master, payload}, and a register for the oldest. `head` is 0 while that is empty.
module crossbar_queue #(parameter int N = 8, parameter int M = 2, parameter int WIDTH = 4) (
  input  logic               clk,
  input  logic               rst,
  input  logic               push,
  input  logic [M+WIDTH-1:0] d,
  output logic               empty,
  output logic               full,
  output logic [M-1:0]       head,
  output logic [WIDTH-1:0]   q,
  input  logic [M-1:0]       pop
);
  localparam int W = M + WIDTH;
  logic [W*N-1:0] words_q;
  logic [W-1:0]   d_q;
  logic [N-1:0]   written_q;
  logic           moved_q, ripe_q;
  wire  [N-1:0]   at_tail, at_head;
  wire  [W-1:0]   oldest;
  wire            single;
  wire            moves = head == '0 && ripe_q;
  crossbar_ring #(.N(N)) ring (
    .clk, .rst, .push, .pop(moved_q), .tail(at_tail), .head(at_head), .empty, .single, .full
  );
  crossbar_select #(.N(N), .WIDTH(W)) read (.which(at_head), .words(words_q), .word(oldest));

  // A word can be read one cycle after the ring counts it.
  always_ff @(posedge clk) begin
    d_q <= d;
    written_q <= push ? at_tail : '0;
    for (int i = 0; i < N; i++) if (written_q[i]) words_q[W*i +: W] <= d_q;
    moved_q <= !rst && moves;
    ripe_q <= !rst && !empty && !(moved_q && single);
    head <= rst ? '0 : moves ? oldest[W-1 -: M] : head & ~pop;
    if (head == '0) q <= oldest[WIDTH-1:0];
  end
endmodule

// One-hot pointers, and a count in thermometer code.
module crossbar_ring #(parameter int N = 8) (
  input  logic         clk,
  input  logic         rst,
  input  logic         push,
  input  logic         pop,
  output logic [N-1:0] tail,
  output logic [N-1:0] head,
  output logic         empty,
  output logic         single,
  output logic         full
);
  logic [N-1:0] count_q;
  assign {full, single, empty} = {count_q[N-1], !count_q[1], !count_q[0]};

  always_ff @(posedge clk) begin
    if (push) tail <= {tail[N-2:0], tail[N-1]};
    if (pop) head <= {head[N-2:0], head[N-1]};
    if (push != pop) count_q <= push ? {count_q[N-2:0], 1'b1} : count_q >> 1;
    if (rst) {tail, head, count_q} <= {N'(1), N'(1), N'(0)};
  end
endmodule

module crossbar_select #(parameter int N = 8, parameter int WIDTH = 4) (
  input  logic [N-1:0]       which,
  input  logic [WIDTH*N-1:0] words,
  output logic [WIDTH-1:0]   word
);
  for (genvar b = 0; b < WIDTH; b++) begin : g_bit
    wire [N-1:0] column;
    for (genvar i = 0; i < N; i++) begin : g_word
      assign column[i] = words[WIDTH*i + b];
    end
    assign word[b] = |(column & which);
  end
endmodule

// Two words. `top` is the highest bit of a valid oldest word, straight from a flop.
module crossbar_fifo #(parameter int WIDTH = 8) (
  input  logic             clk,
  input  logic             rst,
  output logic             room,
  input  logic             push,
  input  logic [WIDTH-1:0] d,
  output logic             valid,
  input  logic             ready,
  output logic [WIDTH-1:0] q,
  output logic             top
);
  logic             head_q, spare_top_q;
  logic [1:0]       free_q;  // the word that is written next, if there is room
  logic             tail_q;
  logic [WIDTH-1:0] word0_q, word1_q;
  wire              room_d = !valid || ready || room && !push;
  wire              tail_d = tail_q ^ push;
  assign q = head_q ? word1_q : word0_q;

  always_ff @(posedge clk) begin
    if (free_q[0]) word0_q <= d;
    if (free_q[1]) word1_q <= d;
    if (room) spare_top_q <= d[WIDTH-1];
    if (!valid || ready) top <= room ? push && d[WIDTH-1] : spare_top_q;
    head_q <= head_q ^ (valid && ready);
    valid <= push || !room || valid && !ready;
    {room, tail_q, free_q} <= {room_d, tail_d, room_d && tail_d, room_d && !tail_d};
    if (rst) {head_q, tail_q, valid, top, room, free_q} <= 7'b0000_1_01;
  end
endmodule
