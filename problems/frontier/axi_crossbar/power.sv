// The design of area.sv, with more clocks stopped. One bus for each direction shows a master's offer to its
// slave, so no address is stored. "Ordered" bursts have ID 3 at every slave, and start in the order of a ring
// of latches. "Direct" bursts keep their own ID: atomics, which run alone, and those of master 1 that the
// floors require to be passed. Latches stay shut in pauses. The extra gates cost a little area.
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
  localparam int MB = $clog2(M);              // bits of a master's number
  localparam int READS = 8;                   // entries in the rings
  localparam int WRITES = M == 2 ? 10 : 12;
  localparam bit HANDOVER = M > 2;            // a slave changes masters without an idle cycle
  localparam logic [1:0] ERRORS = 2'd3;       // the target that answers decode errors

  function automatic [1:0] target_of(input [1:0] region);
    target_of = region >= SLAVES ? ERRORS : region;
  endfunction

  // A signal of every slave, and that of the error target.
  function automatic [3:0] of_targets(input [SLAVES-1:0] slaves, input errors);
    of_targets = {errors, 3'(slaves)};
  endfunction

  function automatic [1:0] lowest(input [2:0] targets);
    lowest = targets[0] ? 2'd0 : targets[1] ? 2'd1 : targets[2] ? 2'd2 : ERRORS;
  endfunction

  // Master 1 may send ID 0 directly to slave 0, and ID 1 to slave 0 or 1.
  function automatic suits_direct(input [MB-1:0] master, input [1:0] id, input [1:0] target);
    suits_direct = master == 1 && !id[1] && !target[1] && (id[0] || !target[0]);
  endfunction

  // The address buses.
  wire          ar_asks, ar_go, ar_shown, ar_ready, aw_asks, aw_go, aw_shown, aw_ready;
  wire [MB-1:0] ar_master, aw_master;
  crossbar_bus #(.M(M)) ar_bus (
    .clk, .rst, .valid(s_axi_arvalid), .ready(s_axi_arready),
    .master(ar_master), .asks(ar_asks), .go(ar_go), .shown(ar_shown), .slave_ready(ar_ready)
  );
  crossbar_bus #(.M(M)) aw_bus (
    .clk, .rst, .valid(s_axi_awvalid), .ready(s_axi_awready),
    .master(aw_master), .asks(aw_asks), .go(aw_go), .shown(aw_shown), .slave_ready(aw_ready)
  );

  logic [1:0] ar_id, aw_id;
  logic [9:0] ar_addr, aw_addr;
  logic [3:0] ar_len, aw_len;
  logic       aw_atop;
  always_comb begin
    {ar_id, ar_addr, ar_len} = {s_axi_arid[1:0], s_axi_araddr[9:0], s_axi_arlen[3:0]};
    {aw_id, aw_addr, aw_len} = {s_axi_awid[1:0], s_axi_awaddr[9:0], s_axi_awlen[3:0]};
    aw_atop = s_axi_awatop[0];
    for (int m = 1; m < M; m++) begin
      if (ar_master == MB'(m)) begin
        {ar_id, ar_addr, ar_len} = {s_axi_arid[2*m +: 2], s_axi_araddr[10*m +: 10], s_axi_arlen[4*m +: 4]};
      end
      if (aw_master == MB'(m)) begin
        {aw_id, aw_addr, aw_len} = {s_axi_awid[2*m +: 2], s_axi_awaddr[10*m +: 10], s_axi_awlen[4*m +: 4]};
        aw_atop = s_axi_awatop[m];
      end
    end
  end
  wire [1:0] ar_target = target_of(ar_addr[9:8]);
  wire [1:0] aw_target = target_of(aw_addr[9:8]);

  logic [1:0] ar_to_q, aw_to_q;          // the targets of the addresses that are shown
  logic       atomic_q;                  // only one master's atomics are in progress
  logic       reads_turn_q;              // a read goes before the next atomic
  logic [3:0] r_busy_q, b_busy_q;        // direct bursts that await an answer, by ID
  logic       r_shared_q, w_shared_q;    // a master other than 0 has ordered bursts
  logic       r_at_2_q, w_at_0_q;        // since it was last idle, this direction has used that slave
  logic       error_r_q, error_b_q;      // the error target's valids
  logic [3:0] error_left_q;

  // Nothing is taken in the first cycle of an offer after a pause, so latches can stay shut in pauses.
  logic aw_awake_q;
  wire  w_empty;
  always_ff @(posedge clk) aw_awake_q <= !rst && s_axi_awvalid != '0;

  // The first atomic of a run names the master. Only that one may be a decode error.
  wire [MB-1:0] atomic_master;
  wire [1:0]    atomic_id;
  crossbar_word #(.WIDTH(MB + 2)) first_atomic (
    .clk, .write(!atomic_q && aw_awake_q && w_empty), .d({aw_master, aw_id}), .q({atomic_master, atomic_id})
  );
  wire [MB-1:0] direct_master = atomic_q ? atomic_master : MB'(1);
  wire [1:0]    error_id = atomic_q ? atomic_id : 2'd3;

  wire ar_ordered = ar_master == 0 || r_shared_q;
  wire aw_ordered = (aw_master == 0 || w_shared_q) && !atomic_q;
  for (genvar s = 0; s < SLAVES; s++) begin : g_address
    assign m_axi_arvalid[s] = ar_shown && ar_to_q == s;
    assign m_axi_awvalid[s] = aw_shown && aw_to_q == s;
    assign m_axi_araddr[10*s +: 10] = {2'(s), ar_addr[7:0]};
    assign m_axi_awaddr[10*s +: 10] = {2'(s), aw_addr[7:0]};
  end
  assign m_axi_arid = {SLAVES{ar_ordered ? 2'd3 : ar_id}};
  assign m_axi_awid = {SLAVES{aw_ordered ? 2'd3 : aw_id}};
  assign m_axi_arlen = {SLAVES{ar_len}};
  assign m_axi_awlen = {SLAVES{aw_len}};
  assign m_axi_awatop = {SLAVES{atomic_q}};

  wire [3:0] arready = of_targets(m_axi_arready, !error_r_q);
  wire [3:0] awready = of_targets(m_axi_awready, 1'b1);
  assign ar_ready = arready[ar_to_q];
  assign aw_ready = awready[aw_to_q];

  // Reads. The ring's oldest entry connects its master to its target, once both are free.
  wire [READS-1:0] r_tail, r_head;
  wire             r_push = ar_shown && ar_ready && ar_ordered;
  wire             r_pop, r_empty, r_full;
  crossbar_ring #(.N(READS)) r_ring (
    .clk, .rst, .push(r_push), .pop(r_pop), .tail(r_tail), .head(r_head), .tail_code(),
    .from_head(), .empty(r_empty), .full(r_full)
  );

  wire [(MB+4)*READS-1:0] r_entries;
  for (genvar i = 0; i < READS; i++) begin : g_read
    crossbar_word #(.WIDTH(MB + 4)) entry (
      .clk, .write(r_tail[i] && ar_shown), .d({ar_master, ar_id, ar_to_q}),
      .q(r_entries[(MB+4)*i +: MB+4])
    );
  end
  wire [MB-1:0] r_head_master;
  wire [1:0]    r_head_id, r_head_target;
  crossbar_select #(.N(READS), .WIDTH(MB + 4)) r_oldest (
    .which(r_head), .words(r_entries), .word({r_head_master, r_head_id, r_head_target})
  );

  // Targets offer {ID, last, response, data}. An error's data is whatever the last slave shows.
  wire [3:0]  rvalid = of_targets(m_axi_rvalid, error_r_q);
  wire [12:0] r_beats[4];
  wire [3:0]  r_direct;
  for (genvar t = 0; t < 4; t++) begin : g_r_beat
    if (t < SLAVES) begin : g_slave
      assign r_beats[t] = {m_axi_rid[2*t +: 2], m_axi_rlast[t], m_axi_rresp[2*t +: 2], m_axi_rdata[8*t +: 8]};
    end else begin : g_errors
      assign r_beats[t] = {error_id, error_left_q == 4'd0, 2'd3, m_axi_rdata[8*SLAVES-1 -: 8]};
    end
    assign r_direct[t] = rvalid[t] && (atomic_q || t < 2 && !r_beats[t][12]);
  end

  // A direct beat that is seen waiting gets a connection for that beat alone.
  wire [M-1:0]   r_linked, r_ends, r_open, r_room, r_direct_ends;
  wire [2*M-1:0] r_targets, r_ids, r_burst_ids;
  wire           r_probe = |r_direct && !r_linked[direct_master];
  wire [MB-1:0]  r_next_master = r_probe ? direct_master : r_head_master;
  wire [1:0]     r_next_target = r_probe ? lowest(r_direct[2:0]) : r_head_target;
  wire           r_can_link;
  wire           r_link = r_can_link && (r_probe || !r_empty);
  assign r_pop = r_link && !r_probe;
  crossbar_links #(.M(M), .HANDOVER(HANDOVER)) r_links (
    .clk, .rst, .master(r_next_master), .target(r_next_target), .can_link(r_can_link), .link(r_link),
    .ends(r_ends), .linked(r_linked), .targets(r_targets), .note(r_head_id), .notes(r_burst_ids)
  );

  // While master 1 awaits direct reads, it also listens to master 0's slave, which may send one at any time.
  wire r_directs = |r_busy_q;
  wire r_listens = r_directs && !atomic_q;
  for (genvar m = 0; m < M; m++) begin : g_r_master
    wire        listens = m == 1 && r_listens && !r_linked[m];
    wire        direct = atomic_q || m == 1 && r_directs;
    wire [1:0]  source = listens ? r_targets[1:0] : r_targets[2*m +: 2];
    wire [12:0] beat = source[1] ? (source[0] ? r_beats[3] : r_beats[2])
                                 : (source[0] ? r_beats[1] : r_beats[0]);
    wire        open = listens ? r_open[0] : r_open[m];
    wire        push = open && rvalid[source] && (listens ? !beat[12] : m != 0 || atomic_q || beat[12]);
    assign r_open[m] = r_linked[m] && r_room[m] && (m != 0 || !r_listens || r_room[1] && !r_linked[1]);
    assign r_ends[m] = push && (direct || beat[10]);
    assign r_direct_ends[m] = push && direct && beat[10];
    assign r_ids[2*m +: 2] = beat[12:11];
    wire [1:0] id = direct ? beat[12:11] : r_burst_ids[2*m +: 2];
    crossbar_fifo #(.WIDTH(13)) fifo (
      .clk, .rst, .room(r_room[m]), .may_push(open), .push, .d({id, beat[10:0]}),
      .valid(s_axi_rvalid[m]), .ready(s_axi_rready[m]),
      .q({s_axi_rid[2*m +: 2], s_axi_rlast[m], s_axi_rresp[2*m +: 2], s_axi_rdata[8*m +: 8]})
    );
  end

  logic [3:0] rready;
  always_comb begin
    rready = '0;
    for (int m = 0; m < M; m++) rready |= r_open[m] ? 4'd1 << r_targets[2*m +: 2] : 4'd0;
  end
  assign m_axi_rready = rready[SLAVES-1:0];

  // Writes. An entry stays until its response leaves, and a third pointer follows the data.
  wire [WRITES-1:0]   w_tail, w_head, w_from_head, w_next;
  wire [WRITES/2-1:0] w_tail_code, w_next_code;
  wire                w_push, w_pop, w_full, w_link;
  wire                w_ahead = w_tail_code != w_next_code;  // some address has gone before its connection
  crossbar_ring #(.N(WRITES)) w_ring (
    .clk, .rst, .push(w_push), .pop(w_pop), .tail(w_tail), .head(w_head), .tail_code(w_tail_code),
    .from_head(w_from_head), .empty(w_empty), .full(w_full)
  );
  crossbar_pointer #(.N(WRITES)) w_data_pointer (
    .clk, .rst, .step(w_link && (w_ahead || w_push)), .code(w_next_code), .at(w_next)
  );

  logic              b_seen_q, b_valid_q;
  logic [1:0]        b_source_q;
  logic [WRITES-1:0] unanswered_q;
  wire               b_directs = |b_busy_q;
  wire               b_take = b_seen_q && !(b_valid_q && b_directs);
  wire [7:0]         bids = {error_id, 6'(m_axi_bid)};
  wire [7:0]         bresps = {2'd3, 6'(m_axi_bresp)};
  wire [1:0]         b_id = bids[2*b_source_q +: 2];
  wire [1:0]         b_resp = bresps[2*b_source_q +: 2];
  wire               b_direct = b_take && (atomic_q || !b_id[1]);

  wire [(MB+2)*WRITES-1:0] w_routes;
  wire [(MB+5)*WRITES-1:0] w_answers;
  wire [WRITES-1:0]        b_matches;
  wire                     w_may_push = !w_full && !aw_shown && aw_awake_q;
  for (genvar i = 0; i < WRITES; i++) begin : g_write
    wire [MB-1:0] master;
    wire [1:0]    id, target, resp;
    crossbar_word #(.WIDTH(MB + 4)) entry (
      .clk, .write(w_tail[i] && w_may_push), .d({aw_master, aw_id, aw_target}), .q({master, id, target})
    );
    // Every unanswered entry copies each response, so it ends with its own.
    crossbar_word #(.WIDTH(2)) answer (.clk, .write(unanswered_q[i] && b_take), .d(b_resp), .q(resp));
    assign w_routes[(MB+2)*i +: MB+2] = {master, target};
    assign w_answers[(MB+5)*i +: MB+5] = {unanswered_q[i], master, id, resp};
    assign b_matches[i] = unanswered_q[i] && target == b_source_q;
  end

  wire [MB+1:0] w_route;
  wire          w_can_link;
  crossbar_select #(.N(WRITES), .WIDTH(MB + 2)) w_to_link (.which(w_next), .words(w_routes), .word(w_route));
  wire [MB+1:0]  w_wanted = w_ahead ? w_route : {aw_master, aw_target};
  wire [M-1:0]   w_linked, w_ends, w_valid;
  wire [2*M-1:0] w_targets;
  wire [9*M-1:0] w_beats;
  assign w_link = w_can_link && (w_ahead || aw_go);
  crossbar_links #(.M(M), .HANDOVER(HANDOVER)) w_links (
    .clk, .rst, .master(w_wanted[MB+1:2]), .target(w_wanted[1:0]), .can_link(w_can_link), .link(w_link),
    .ends(w_ends), .linked(w_linked), .targets(w_targets), .note(2'd0), .notes()
  );

  wire [3:0] wready = of_targets(m_axi_wready, !error_b_q);
  for (genvar m = 0; m < M; m++) begin : g_w_master
    wire ready = w_linked[m] && wready[w_targets[2*m +: 2]];
    wire room;
    logic awake_q;
    always_ff @(posedge clk) awake_q <= !rst && s_axi_wvalid[m];
    assign s_axi_wready[m] = room && awake_q;
    assign w_ends[m] = ready && w_valid[m] && w_beats[9*m + 8];
    crossbar_fifo #(.WIDTH(9)) fifo (
      .clk, .rst, .room, .may_push(s_axi_wready[m]),
      .push(s_axi_wvalid[m] && s_axi_wready[m]), .d({s_axi_wlast[m], s_axi_wdata[8*m +: 8]}),
      .valid(w_valid[m]), .ready, .q(w_beats[9*m +: 9])
    );
  end

  logic error_w_ends;
  always_comb begin
    m_axi_wvalid = '0;
    error_w_ends = 1'b0;
    for (int m = 0; m < M; m++) begin
      error_w_ends |= w_ends[m] && w_targets[2*m +: 2] == ERRORS;
      for (int s = 0; s < SLAVES; s++) begin
        m_axi_wvalid[s] |= w_linked[m] && w_targets[2*m +: 2] == 2'(s) && w_valid[m];
        if (m == 0 || w_linked[m] && w_targets[2*m +: 2] == 2'(s)) begin
          {m_axi_wlast[s], m_axi_wdata[8*s +: 8]} = w_beats[9*m +: 9];
        end
      end
    end
  end

  // Write responses are taken one at a time. An ordered one belongs to its target's oldest unanswered entry.
  wire [3:0] bvalid = of_targets(m_axi_bvalid, error_b_q);
  wire [3:0] bready = b_take ? 4'd1 << b_source_q : 4'd0;
  assign m_axi_bready = bready[SLAVES-1:0];

  logic [WRITES-1:0] b_owner;
  logic              b_found, b_before_wrap;
  always_comb begin
    b_before_wrap = |(b_matches & w_from_head);
    b_found = !b_take || b_direct;
    for (int i = 0; i < WRITES; i++) begin
      b_owner[i] = b_matches[i] && (w_from_head[i] || !b_before_wrap) && !b_found;
      b_found |= b_matches[i] && (w_from_head[i] || !b_before_wrap);
    end
  end

  wire          head_unanswered;
  wire [MB+3:0] head_answer;
  wire [MB-1:0] b_master;
  wire [3:0]    b_out;
  crossbar_select #(.N(WRITES), .WIDTH(MB + 5)) w_oldest (
    .which(w_head), .words(w_answers), .word({head_unanswered, head_answer})
  );
  assign w_pop = !w_empty && !head_unanswered && !b_valid_q && !b_direct;
  crossbar_register #(.WIDTH(MB + 4)) b_register (
    .clk, .load(w_pop || b_direct), .d(b_direct ? {direct_master, b_id, b_resp} : head_answer),
    .q({b_master, b_out})
  );
  assign s_axi_bvalid = b_valid_q ? M'(1) << b_master : '0;
  assign s_axi_bid = {M{b_out[3:2]}};
  assign s_axi_bresp = {M{b_out[1:0]}};

  crossbar_register #(.WIDTH(WRITES)) unanswered (
    .clk, .load(rst || w_push || b_take),
    .d(rst ? '0 : unanswered_q & ~b_owner | (w_push ? w_tail : '0)), .q(unanswered_q)
  );

  // Admission. Ordered reads make slaves wait for each other, and so do addresses that go ahead. A cycle
  // needs two slaves in both sets. So both may exist only with no read at slave 2 and no write at slave 0.
  wire r_idle = r_empty && r_linked == '0 && !ar_shown;
  wire w_idle = w_empty && w_linked == '0;
  wire ar_direct = suits_direct(ar_master, ar_id, ar_target) && !r_shared_q;
  wire aw_direct = suits_direct(aw_master, aw_id, aw_target) && !w_shared_q;

  wire ar_fits = ar_direct ? !r_busy_q[{1'b0, ar_id[0]}] : ar_master == 0 || !r_directs;
  assign ar_go = ar_asks && ar_fits && !r_full && !atomic_q && (reads_turn_q || !(aw_asks && aw_atop))
                 && !(w_ahead && (w_at_0_q || ar_target[1]));

  wire sets_apart = !(r_at_2_q || ar_asks && ar_target[1] || w_at_0_q || aw_target == 2'd0);
  wire may_go_ahead = !b_directs && (r_idle && !ar_asks || sets_apart);
  wire links_now = w_can_link && !w_ahead;
  wire atomic_fits = atomic_q ? aw_master == atomic_master && aw_target != ERRORS
                              : r_idle && w_empty && !r_directs && !b_directs;
  wire atomic_go = aw_asks && aw_awake_q && aw_atop && links_now && atomic_fits
                   && !(reads_turn_q && ar_asks);
  wire plain_asks = aw_asks && aw_awake_q && !aw_atop && !atomic_q && !w_full;
  wire direct_go = plain_asks && aw_direct && links_now && !b_busy_q[{1'b0, aw_id[0]}];
  assign w_push = plain_asks && !aw_direct && (aw_master == 0 || !b_directs) && (links_now || may_go_ahead);
  assign aw_go = atomic_go || direct_go || w_push;

  wire [3:0] r_starts = (ar_go && ar_direct ? 4'd1 << ar_id[0] : 4'd0) | (atomic_go ? 4'd1 << aw_id : 4'd0);
  wire [3:0] b_starts = atomic_go || direct_go ? 4'd1 << aw_id : 4'd0;
  wire [3:0] r_stops = |r_direct_ends ? 4'd1 << r_ids[2*direct_master +: 2] : 4'd0;
  wire [3:0] b_stops = b_direct ? 4'd1 << b_id : 4'd0;
  crossbar_register #(.WIDTH(8)) busy (
    .clk, .load(rst || atomic_go || direct_go || ar_go && ar_direct || |r_direct_ends || b_direct),
    .d(rst ? '0 : {r_busy_q & ~r_stops | r_starts, b_busy_q & ~b_stops | b_starts}), .q({r_busy_q, b_busy_q})
  );

  wire error_starts = ar_shown && ar_to_q == ERRORS && !error_r_q
                      || atomic_q && aw_shown && aw_to_q == ERRORS;
  crossbar_register #(.WIDTH(4)) error_count (
    .clk, .load(error_starts || rready[ERRORS]),
    .d(error_r_q ? error_left_q - 4'd1 : atomic_q ? aw_len : ar_len), .q(error_left_q)
  );

  crossbar_register #(.WIDTH(2)) ar_to (.clk, .load(ar_go), .d(ar_target), .q(ar_to_q));
  crossbar_register #(.WIDTH(2)) aw_to (.clk, .load(aw_go), .d(aw_target), .q(aw_to_q));
  crossbar_register #(.WIDTH(2)) b_source (
    .clk, .load(!b_seen_q && |bvalid), .d(lowest(bvalid[2:0])), .q(b_source_q)
  );
  crossbar_flags #(.WIDTH(8)) modes (
    .clk, .rst,
    .d({atomic_go || atomic_q && (r_directs || b_directs),
        atomic_q || reads_turn_q && ar_asks,
        ar_go && !ar_direct && ar_master != 0 || r_shared_q && !r_idle,
        w_push && aw_master != 0 || w_shared_q && !w_idle,
        ar_go && ar_target[1] || r_at_2_q && !r_idle,
        aw_go && aw_target == 2'd0 || w_at_0_q && !w_idle,
        error_starts || error_r_q && !(rready[ERRORS] && error_left_q == 4'd0),
        error_w_ends || error_b_q && !bready[ERRORS]}),
    .q({atomic_q, reads_turn_q, r_shared_q, w_shared_q, r_at_2_q, w_at_0_q, error_r_q, error_b_q})
  );
  crossbar_flags #(.WIDTH(2)) b_state (
    .clk, .rst, .q({b_seen_q, b_valid_q}),
    .d({b_seen_q ? !b_take : |bvalid, b_valid_q ? !s_axi_bready[b_master] : w_pop || b_direct})
  );
endmodule

// Looks at one master until its address has gone, so nobody starves. The master's ready follows the slave's.
module crossbar_bus #(parameter int M = 2) (
  input  logic                 clk,
  input  logic                 rst,
  input  logic [M-1:0]         valid,
  output logic [M-1:0]         ready,
  output logic [$clog2(M)-1:0] master,
  output logic                 asks,
  input  logic                 go,
  output logic                 shown,
  input  logic                 slave_ready
);
  wire [M-1:0] chosen = M'(1) << master;
  wire         taken = shown && slave_ready;
  wire [1:0]   next = master == M - 1 ? 2'd0 : master + 2'd1;
  wire [1:0]   following = M == 2 || valid[next] ? next : next == M - 1 ? 2'd0 : next + 2'd1;
  assign asks = |(valid & ~ready & chosen) && !shown;

  wire active_clk;
  crossbar_gate gate (.clk, .enable(rst || valid != '0 || M > 2), .gated_clk(active_clk));
  always_ff @(posedge active_clk) begin
    shown <= !rst && (go || shown && !slave_ready);
    ready <= taken ? chosen : '0;
    if (rst || M > 2 && valid == '0) master <= '0;
    else if ((taken || !shown && !asks) && |(valid & ~chosen)) master <= following;
  end
endmodule

// Each master's connection to a target, for one burst, and a note that is kept with it.
module crossbar_links #(parameter int M = 2, parameter bit HANDOVER = 0, parameter int WIDTH = 2) (
  input  logic                 clk,
  input  logic                 rst,
  input  logic [$clog2(M)-1:0] master,
  input  logic [1:0]           target,
  input  logic [WIDTH-1:0]     note,
  output logic                 can_link,
  input  logic                 link,
  input  logic [M-1:0]         ends,
  output logic [M-1:0]         linked,
  output logic [2*M-1:0]       targets,
  output logic [WIDTH*M-1:0]   notes
);
  wire [M-1:0] stays = linked & ~ends;
  wire [M-1:0] blocks;
  assign can_link = blocks == '0;

  for (genvar m = 0; m < M; m++) begin : g_master
    assign blocks[m] = master == m ? stays[m]
                                   : (HANDOVER ? stays[m] : linked[m]) && targets[2*m +: 2] == target;
    wire starts = link && master == m;
    crossbar_register #(.WIDTH(WIDTH + 3)) state (
      .clk, .load(rst || ends[m] || starts), .d({starts && !rst, target, note}),
      .q({linked[m], targets[2*m +: 2], notes[WIDTH*m +: WIDTH]})
    );
  end
endmodule

// The pointers of a ring of N entries. `from_head` marks the head and the entries above it.
module crossbar_ring #(parameter int N = 8) (
  input  logic           clk,
  input  logic           rst,
  input  logic           push,
  input  logic           pop,
  output logic [N-1:0]   tail,
  output logic [N-1:0]   head,
  output logic [N/2-1:0] tail_code,
  output logic [N-1:0]   from_head,
  output logic           empty,
  output logic           full
);
  wire [N/2-1:0] head_code;
  logic          grew_q;
  crossbar_pointer #(.N(N)) to_tail (.clk, .rst, .step(push), .code(tail_code), .at(tail));
  crossbar_pointer #(.N(N)) to_head (.clk, .rst, .step(pop), .code(head_code), .at(head));
  assign empty = tail_code == head_code && !grew_q;
  assign full = tail_code == head_code && grew_q;
  assign from_head = head_code[N/2-1] ? {head_code, {N/2{1'b0}}} : {{N/2{1'b1}}, ~head_code};
  always_ff @(posedge clk) grew_q <= !rst && !pop && (push || grew_q);
endmodule

// A Johnson counter. A reset lasts two cycles, so it need clear only every other bit.
module crossbar_pointer #(parameter int N = 8) (
  input  logic           clk,
  input  logic           rst,
  input  logic           step,
  output logic [N/2-1:0] code,
  output logic [N-1:0]   at
);
  localparam int H = N / 2;
  wire [H-1:0] shifted = {code[H-2:0], !code[H-1]};
  crossbar_register #(.WIDTH(H)) counter (
    .clk, .load(step || rst), .d(rst ? shifted & H'(8'haa) : shifted), .q(code)
  );
  assign at = {code & ~shifted, ~code & shifted};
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

// Two words. The free one is written whenever `may_push` is high.
module crossbar_fifo #(parameter int WIDTH = 8) (
  input  logic             clk,
  input  logic             rst,
  output logic             room,
  input  logic             may_push,
  input  logic             push,
  input  logic [WIDTH-1:0] d,
  output logic             valid,
  input  logic             ready,
  output logic [WIDTH-1:0] q
);
  logic            head_q;
  wire             tail = head_q ^ valid;
  wire [WIDTH-1:0] word0, word1;
  crossbar_word #(.WIDTH(WIDTH)) first (.clk, .write(may_push && !tail), .d, .q(word0));
  crossbar_word #(.WIDTH(WIDTH)) second (.clk, .write(may_push && tail), .d, .q(word1));
  assign q = head_q ? word1 : word0;

  crossbar_register #(.WIDTH(3)) state (
    .clk, .load(rst || push || valid), .q({head_q, valid, room}),
    .d(rst ? 3'b001 : {head_q ^ (valid && ready), push || !room || valid && !ready,
                       !valid || ready || room && !push})
  );
endmodule

// Latches that are open in the second half of the cycle. `write` must come from flops.
module crossbar_word #(parameter int WIDTH = 8) (
  input  logic             clk,
  input  logic             write,
  input  logic [WIDTH-1:0] d,
  output logic [WIDTH-1:0] q
);
  wire open = !clk && write;
  always_latch if (open) q = d;
endmodule

// Flops on a gated clock.
module crossbar_register #(parameter int WIDTH = 8) (
  input  logic             clk,
  input  logic             load,
  input  logic [WIDTH-1:0] d,
  output logic [WIDTH-1:0] q
);
  wire gated_clk;
  crossbar_gate gate (.clk, .enable(load), .gated_clk);
  always_ff @(posedge gated_clk) q <= d;
endmodule

// Flops that are clocked only when one of them changes.
module crossbar_flags #(parameter int WIDTH = 8) (
  input  logic             clk,
  input  logic             rst,
  input  logic [WIDTH-1:0] d,
  output logic [WIDTH-1:0] q
);
  crossbar_register #(.WIDTH(WIDTH)) flags (.clk, .load(rst || d != q), .d(rst ? '0 : d), .q);
endmodule

module crossbar_gate (
  input  logic clk,
  input  logic enable,
  output logic gated_clk
);
  logic enable_l;
  always_latch if (!clk) enable_l = enable;
  assign gated_clk = clk & enable_l;
endmodule
