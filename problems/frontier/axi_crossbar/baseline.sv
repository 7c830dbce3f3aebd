// One age-ordered table for each direction maps IDs to the slaves' IDs ("tags") and routes all beats.
// Deadlock is avoided when a burst is issued. A read that must follow one at another slave shares its
// tag with every read at its own slave that others follow, so reads alone form no cycle. Writes alone
// form none, as their data moves in table order. A mixed cycle needs two slaves that are each linked to
// others both by reads and by write data, so at most one may be. Write responses wait in the table.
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
  localparam int N = 16;                // entries in a table; a set of entries is an N-bit mask
  localparam int TARGETS = SLAVES + 1;  // the last one answers decode errors

  // The tables. Each field comes as four masks, one for each of its values.
  wire [N-1:0]   r_valid, r_followed, r_follower;
  wire [N-1:0]   w_valid, w_lacks_data, w_answered, w_resp0, w_resp1;
  wire [4*N-1:0] r_master, r_id, r_target, r_tag;
  wire [4*N-1:0] w_master, w_id, w_target, w_tag;

  // Each master's next address: {master, ID, target, tag, address, length}.
  wire [22*MASTERS-1:0] ar_requests, aw_requests;
  wire [N*MASTERS-1:0]  ar_follows;
  wire [MASTERS-1:0]    ar_can_go, aw_can_go, aw_atomic;
  wire [1:0]            ar_winner, aw_winner;
  wire [9*MASTERS-1:0]  w_beats;

  wire [TARGETS-1:0]    ar_room, aw_room, w_room;
  wire [4*TARGETS-1:0]  r_tags_used, w_tags_used, tags_barred;
  wire [11*TARGETS-1:0] r_beats;

  wire [21:0] ar = ar_requests[22*ar_winner +: 22];
  wire [21:0] aw = aw_requests[22*aw_winner +: 22];
  wire        aw_go = |aw_can_go;
  wire        atomic_go = aw_go && aw_atomic[aw_winner];
  wire        ar_go = |ar_can_go && !atomic_go;
  wire [N-1:0] newly_followed = ar_go ? ar_follows[N*ar_winner +: N] : '0;

  // An atomic needs the read table too. Its last entry is kept for atomics, and every other cycle for reads.
  wire [N-1:0] r_holes = ~r_valid;
  wire         r_has_two_holes = |(r_holes & (r_holes - 1'b1));
  logic        atomic_went_q;
  always_ff @(posedge clk) atomic_went_q <= atomic_go;

  // Masks that are collected over the masters or the targets.
  wire [N-1:0] r_moved, w_offered, b_sent;
  wire [N-1:0] r_offered, r_offered_last, w_wanted, w_ended, b_taken, b_taken0, b_taken1;

  crossbar_arbiter #(.WAYS(MASTERS)) ar_arbiter (
    .clk, .rst, .requests(ar_can_go), .served(ar_go), .winner(ar_winner)
  );
  crossbar_arbiter #(.WAYS(MASTERS)) aw_arbiter (
    .clk, .rst, .requests(aw_can_go), .served(aw_go), .winner(aw_winner)
  );

  crossbar_table #(.N(N), .FLAGS(2)) reads (
    .clk, .rst,
    .push(ar_go || atomic_go),
    .fields(atomic_go ? aw[21:14] : ar[21:14]),
    .first_flags({|newly_followed, 1'b0}),
    .retire(r_moved & r_offered_last),
    .flags_d({r_follower, r_followed | newly_followed}),
    .flags({r_follower, r_followed}),
    .valid(r_valid), .master(r_master), .id(r_id), .target(r_target), .tag(r_tag)
  );
  crossbar_table #(.N(N), .FLAGS(4)) writes (
    .clk, .rst,
    .push(aw_go),
    .fields(aw[21:14]),
    .first_flags(4'b1000),
    .retire(b_sent),
    .flags_d({w_lacks_data & ~w_ended, w_answered | b_taken, w_resp1 | b_taken1, w_resp0 | b_taken0}),
    .flags({w_lacks_data, w_answered, w_resp1, w_resp0}),
    .valid(w_valid), .master(w_master), .id(w_id), .target(w_target), .tag(w_tag)
  );

  wire [N*MASTERS-1:0] each_r_moved, each_w_offered, each_w_ended, each_b_sent;
  wire [4*MASTERS-1:0] each_atomic_target;
  wire [3:0]           atomic_waits;
  crossbar_union #(.WIDTH(N), .WAYS(MASTERS)) all_r_moved (.each(each_r_moved), .any(r_moved));
  crossbar_union #(.WIDTH(N), .WAYS(MASTERS)) all_w_offered (.each(each_w_offered), .any(w_offered));
  crossbar_union #(.WIDTH(N), .WAYS(MASTERS)) all_w_ended (.each(each_w_ended), .any(w_ended));
  crossbar_union #(.WIDTH(N), .WAYS(MASTERS)) all_b_sent (.each(each_b_sent), .any(b_sent));
  crossbar_union #(.WIDTH(4), .WAYS(MASTERS)) all_atomics (.each(each_atomic_target), .any(atomic_waits));

  // The targets that are linked to others: by reads, by reads that wait to go, and by write data.
  wire [4*MASTERS-1:0] each_ar_links, each_w_links;
  wire [3:0]           r_links, ar_links, w_links;
  crossbar_values #(.N(N)) read_links (.entries(r_followed | r_follower), .field(r_target), .values(r_links));
  crossbar_union #(.WIDTH(4), .WAYS(MASTERS)) all_ar_links (.each(each_ar_links), .any(ar_links));
  crossbar_union #(.WIDTH(4), .WAYS(MASTERS)) all_w_links (.each(each_w_links), .any(w_links));

  function automatic several(input [3:0] targets);
    several = |(targets & (targets - 4'd1));
  endfunction

  for (genvar m = 0; m < MASTERS; m++) begin : g_master
    wire [N-1:0] my_reads = r_master[N*m +: N];
    wire [N-1:0] my_writes = w_master[N*m +: N];

    // Read addresses.
    logic       ar_full_q;
    logic [1:0] arid_q;
    logic [9:0] araddr_q;
    logic [3:0] arlen_q;
    assign s_axi_arready[m] = !ar_full_q;
    always_ff @(posedge clk) begin
      if (!ar_full_q && s_axi_arvalid[m]) begin
        ar_full_q <= 1'b1;
        {arid_q, araddr_q, arlen_q} <= {s_axi_arid[2*m +: 2], s_axi_araddr[10*m +: 10], s_axi_arlen[4*m +: 4]};
      end
      if (rst || ar_go && ar_winner == m) ar_full_q <= 1'b0;
    end

    wire [1:0]   ar_target = araddr_q[9:8] < SLAVES ? araddr_q[9:8] : 2'(SLAVES);
    wire [N-1:0] ar_there = r_target[N*ar_target +: N];
    wire [N-1:0] ar_same_id = my_reads & r_id[N*arid_q +: N];
    wire [N-1:0] follows = ar_same_id & ~ar_there;
    wire         crosses = ar_full_q && |follows;
    wire [1:0]   ar_tag;
    wire         ar_has_tag;
    crossbar_tagger #(.N(N)) ar_tagger (
      .stay_behind(ar_there & (crosses ? ar_same_id | r_followed : ar_same_id)),
      .tags(r_tag), .used(r_tags_used[4*ar_target +: 4]), .barred(tags_barred[4*ar_target +: 4]),
      .tag(ar_tag), .found(ar_has_tag)
    );
    wire [3:0] followed_at;
    crossbar_values #(.N(N)) followed_targets (.entries(follows), .field(r_target), .values(followed_at));
    wire [3:0] new_r_links = crosses ? followed_at | 4'd1 << ar_target : 4'd0;
    assign each_ar_links[4*m +: 4] = new_r_links;
    assign ar_follows[N*m +: N] = follows;
    assign ar_requests[22*m +: 22] = {2'(m), arid_q, ar_target, ar_tag, araddr_q, arlen_q};
    assign ar_can_go[m] = ar_full_q && ar_has_tag && ar_room[ar_target] && r_has_two_holes
                          && !several((r_links | new_r_links) & w_links);

    // Write data goes to the master's oldest write that lacks some, if it is the target's oldest too.
    wire         w_here;
    wire [8:0]   w_beat;
    wire [N-1:0] unsent = my_writes & w_lacks_data;
    wire [N-1:0] w_head = unsent & -unsent;
    wire         w_moves = w_here && |(w_head & w_wanted);
    wire [N-1:0] ended = w_moves && w_beat[8] ? w_head : '0;
    crossbar_fifo #(.WIDTH(9)) w_fifo (
      .clk, .rst, .in_valid(s_axi_wvalid[m]), .in_ready(s_axi_wready[m]),
      .in({s_axi_wlast[m], s_axi_wdata[8*m +: 8]}), .out_valid(w_here), .pop(w_moves), .out(w_beat)
    );
    wire [3:0] due_at;
    crossbar_values #(.N(N)) unsent_targets (.entries(unsent), .field(w_target), .values(due_at));
    assign each_w_links[4*m +: 4] = several(due_at) ? due_at : 4'd0;
    assign w_beats[9*m +: 9] = w_beat;
    assign each_w_offered[N*m +: N] = w_here ? w_head : '0;
    assign each_w_ended[N*m +: N] = ended;

    // Write addresses.
    logic       aw_full_q, atop_q;
    logic [1:0] awid_q;
    logic [9:0] awaddr_q;
    logic [3:0] awlen_q;
    assign s_axi_awready[m] = !aw_full_q;
    always_ff @(posedge clk) begin
      if (!aw_full_q && s_axi_awvalid[m]) begin
        aw_full_q <= 1'b1;
        atop_q <= s_axi_awatop[m];
        {awid_q, awaddr_q, awlen_q} <= {s_axi_awid[2*m +: 2], s_axi_awaddr[10*m +: 10], s_axi_awlen[4*m +: 4]};
      end
      if (rst || aw_go && aw_winner == m) aw_full_q <= 1'b0;
    end

    wire [1:0]   aw_target = awaddr_q[9:8] < SLAVES ? awaddr_q[9:8] : 2'(SLAVES);
    wire [N-1:0] aw_there = w_target[N*aw_target +: N];
    wire         splits = |(unsent & ~ended & ~aw_there);
    wire [3:0]   new_w_links = due_at | 4'd1 << aw_target;
    wire [3:0]   aw_tags_used = w_tags_used[4*aw_target +: 4];
    wire [1:0]   plain_tag;
    wire         has_plain_tag;
    crossbar_tagger #(.N(N)) aw_tagger (
      .stay_behind(aw_there & my_writes & w_id[N*awid_q +: N] & ~w_answered),
      .tags(w_tag), .used(aw_tags_used), .barred(tags_barred[4*aw_target +: 4]),
      .tag(plain_tag), .found(has_plain_tag)
    );
    // Atomics never take tag 0, so that they cannot starve the other bursts.
    wire [3:0] idle_tags = ~(aw_tags_used | r_tags_used[4*aw_target +: 4]);
    wire [1:0] atomic_tag = idle_tags[3] ? 2'd3 : idle_tags[2] ? 2'd2 : 2'd1;
    wire       atomic_fits = |idle_tags[3:1] && |r_holes && !atomic_went_q;
    assign aw_atomic[m] = atop_q;
    assign each_atomic_target[4*m +: 4] = aw_full_q && atop_q ? 4'd1 << aw_target : 4'd0;
    assign aw_requests[22*m +: 22] = {2'(m), awid_q, aw_target, atop_q ? atomic_tag : plain_tag, awaddr_q, awlen_q};
    assign aw_can_go[m] = aw_full_q && (atop_q ? atomic_fits : has_plain_tag) && aw_room[aw_target]
                          && !(&w_valid) && !(splits && several((r_links | ar_links) & (w_links | new_w_links)));

    // Only the oldest burst of each ID may answer.
    wire [N-1:0] r_in_turn, b_in_turn;
    crossbar_heads #(.N(N)) r_heads (.entries(my_reads), .field(r_id), .heads(r_in_turn));
    crossbar_heads #(.N(N)) b_heads (.entries(my_writes), .field(w_id), .heads(b_in_turn));

    logic        rvalid_q;
    logic [12:0] r_q;
    wire         r_room = !rvalid_q || s_axi_rready[m];
    wire [N-1:0] r_choices = r_in_turn & r_offered;
    wire [N-1:0] r_chosen = r_choices & -r_choices;
    wire [1:0]   rid, r_source;
    crossbar_value #(.N(N)) chosen_rid (.entry(r_chosen), .field(r_id), .value(rid));
    crossbar_value #(.N(N)) chosen_source (.entry(r_chosen), .field(r_target), .value(r_source));
    assign each_r_moved[N*m +: N] = r_room ? r_chosen : '0;
    assign s_axi_rvalid[m] = rvalid_q;
    assign {s_axi_rid[2*m +: 2], s_axi_rlast[m], s_axi_rresp[2*m +: 2], s_axi_rdata[8*m +: 8]} = r_q;

    logic        bvalid_q;
    logic [3:0]  b_q;
    wire         b_room = !bvalid_q || s_axi_bready[m];
    wire [N-1:0] b_choices = b_in_turn & w_answered;
    wire [N-1:0] b_chosen = b_choices & -b_choices;
    wire [1:0]   bid;
    crossbar_value #(.N(N)) chosen_bid (.entry(b_chosen), .field(w_id), .value(bid));
    assign each_b_sent[N*m +: N] = b_room ? b_chosen : '0;
    assign s_axi_bvalid[m] = bvalid_q;
    assign {s_axi_bid[2*m +: 2], s_axi_bresp[2*m +: 2]} = b_q;

    always_ff @(posedge clk) begin
      if (r_room) begin
        rvalid_q <= |r_choices;
        r_q <= {rid, r_beats[11*r_source +: 11]};
      end
      if (b_room) begin
        bvalid_q <= |b_choices;
        b_q <= {bid, |(b_chosen & w_resp1), |(b_chosen & w_resp0)};
      end
      if (rst) {rvalid_q, bvalid_q} <= '0;
    end
  end

  wire [2*N*TARGETS-1:0] each_r_offered;
  wire [N*TARGETS-1:0]   each_w_wanted;
  wire [3*N*TARGETS-1:0] each_b_taken;
  crossbar_union #(.WIDTH(2*N), .WAYS(TARGETS)) all_r_offered (
    .each(each_r_offered), .any({r_offered_last, r_offered})
  );
  crossbar_union #(.WIDTH(N), .WAYS(TARGETS)) all_w_wanted (.each(each_w_wanted), .any(w_wanted));
  crossbar_union #(.WIDTH(3*N), .WAYS(TARGETS)) all_b_taken (
    .each(each_b_taken), .any({b_taken, b_taken1, b_taken0})
  );

  for (genvar t = 0; t < TARGETS; t++) begin : g_target
    wire [N-1:0] my_reads = r_target[N*t +: N];
    wire [N-1:0] my_writes = w_target[N*t +: N] & ~w_answered;

    logic        arvalid_q, awvalid_q, wvalid_q;
    logic [15:0] ar_q;  // {tag, address, length}
    logic [16:0] aw_q;  // {atomic, tag, address, length}
    logic [8:0]  w_q;   // {last, data}
    wire         arready, awready, wready, rvalid, rready, bvalid;
    wire [12:0]  r;     // {tag, last, response, data}
    wire [3:0]   b;     // {tag, response}

    if (t < SLAVES) begin : g_port
      assign {m_axi_arvalid[t], m_axi_awvalid[t], m_axi_wvalid[t]} = {arvalid_q, awvalid_q, wvalid_q};
      assign {m_axi_arid[2*t +: 2], m_axi_araddr[10*t +: 10], m_axi_arlen[4*t +: 4]} = ar_q;
      assign {m_axi_awatop[t], m_axi_awid[2*t +: 2], m_axi_awaddr[10*t +: 10], m_axi_awlen[4*t +: 4]} = aw_q;
      assign {m_axi_wlast[t], m_axi_wdata[8*t +: 8]} = w_q;
      assign m_axi_rready[t] = rready;
      assign m_axi_bready[t] = 1'b1;
      assign arready = m_axi_arready[t];
      assign awready = m_axi_awready[t];
      assign wready = m_axi_wready[t];
      assign rvalid = m_axi_rvalid[t];
      assign bvalid = m_axi_bvalid[t];
      assign r = {m_axi_rid[2*t +: 2], m_axi_rlast[t], m_axi_rresp[2*t +: 2], m_axi_rdata[8*t +: 8]};
      assign b = {m_axi_bid[2*t +: 2], m_axi_bresp[2*t +: 2]};
    end else begin : g_errors
      crossbar_error_slave errors (
        .clk, .rst,
        .arvalid(arvalid_q), .arready, .arid(ar_q[15:14]), .arlen(ar_q[3:0]),
        .awvalid(awvalid_q), .awready, .awid(aw_q[15:14]), .awlen(aw_q[3:0]), .awatop(aw_q[16]),
        .wvalid(wvalid_q), .wready, .wlast(w_q[8]),
        .rvalid, .rready, .rid(r[12:11]), .rlast(r[10]), .bvalid, .bid(b[3:2])
      );
      assign r[9:0] = 10'h300;
      assign b[1:0] = 2'd3;
    end

    // Tags. While an atomic waits, tag 3 is left to drain.
    wire [3:0]  r_used, w_used;
    logic [3:0] atomic_tags_q;
    crossbar_values #(.N(N)) read_tags (.entries(my_reads), .field(r_tag), .values(r_used));
    crossbar_values #(.N(N)) write_tags (.entries(my_writes), .field(w_tag), .values(w_used));
    assign r_tags_used[4*t +: 4] = r_used;
    assign w_tags_used[4*t +: 4] = w_used;
    assign tags_barred[4*t +: 4] = atomic_tags_q | {atomic_waits[t], 3'b000};

    wire         ar_arrives = ar_go && ar[17:16] == t;
    wire         aw_arrives = aw_go && aw[17:16] == t;
    wire [N-1:0] unsent = my_writes & w_lacks_data;
    wire [N-1:0] w_head = unsent & -unsent;
    wire [1:0]   w_source;
    crossbar_value #(.N(N)) head_source (.entry(w_head), .field(w_master), .value(w_source));
    assign ar_room[t] = !arvalid_q || arready;
    assign aw_room[t] = !awvalid_q || awready;
    assign w_room[t] = !wvalid_q || wready;
    assign each_w_wanted[N*t +: N] = w_room[t] ? w_head : '0;

    always_ff @(posedge clk) begin
      if (ar_room[t]) arvalid_q <= ar_arrives;
      if (aw_room[t]) awvalid_q <= aw_arrives;
      if (ar_arrives) ar_q <= ar[15:0];
      if (aw_arrives) aw_q <= {atomic_go, aw[15:0]};
      if (w_room[t]) begin
        wvalid_q <= |(w_head & w_offered);
        w_q <= w_beats[9*w_source +: 9];
      end
      atomic_tags_q <= atomic_tags_q & (r_used | w_used) | (aw_arrives && atomic_go ? 4'd1 << aw[15:14] : 4'd0);
      if (rst) {arvalid_q, awvalid_q, wvalid_q} <= '0;
    end

    // A response belongs to the oldest burst with its tag.
    wire         r_here;
    wire [12:0]  r_beat;
    wire [N-1:0] r_matches = r_here ? my_reads & r_tag[N*r_beat[12:11] +: N] : '0;
    wire [N-1:0] r_owner = r_matches & -r_matches;
    crossbar_fifo #(.WIDTH(13)) r_fifo (
      .clk, .rst, .in_valid(rvalid), .in_ready(rready), .in(r),
      .out_valid(r_here), .pop(|(r_owner & r_moved)), .out(r_beat)
    );
    assign r_beats[11*t +: 11] = r_beat[10:0];
    assign each_r_offered[2*N*t +: 2*N] = {r_owner & {N{r_beat[10]}}, r_owner};

    wire [N-1:0] b_matches = bvalid ? my_writes & w_tag[N*b[3:2] +: N] : '0;
    wire [N-1:0] b_owner = b_matches & -b_matches;
    assign each_b_taken[3*N*t +: 3*N] = {b_owner, b[1] ? b_owner : {N{1'b0}}, b[0] ? b_owner : {N{1'b0}}};
  end
endmodule

// Bursts in order of age, the oldest in the lowest bit. A push closes the lowest hole.
module crossbar_table #(parameter int N = 16, parameter int FLAGS = 1) (
  input  logic               clk,
  input  logic               rst,
  input  logic               push,
  input  logic [7:0]         fields,
  input  logic [FLAGS-1:0]   first_flags,
  input  logic [N-1:0]       retire,
  input  logic [FLAGS*N-1:0] flags_d,
  output logic [FLAGS*N-1:0] flags,
  output logic [N-1:0]       valid,
  output logic [4*N-1:0]     master,
  output logic [4*N-1:0]     id,
  output logic [4*N-1:0]     target,
  output logic [4*N-1:0]     tag
);
  logic [8*N-1:0] fields_q;
  wire  [N-1:0]   stay = valid & ~(valid + 1'b1);
  wire  [N-1:0]   remaining = valid & ~retire;

  function automatic [N-1:0] pushed(input [N-1:0] column, input [N-1:0] keep, input newest);
    pushed = column & keep | {newest, column[N-1:1]} & ~keep;
  endfunction

  function automatic [4*N-1:0] decoded(input [N-1:0] among, input [N-1:0] high, input [N-1:0] low);
    decoded = {among & high & low, among & high & ~low, among & ~high & low, among & ~high & ~low};
  endfunction

  logic [8*N-1:0]     fields_n;
  logic [FLAGS*N-1:0] flags_n;
  always @(posedge clk) begin
    valid <= rst ? '0 : push ? pushed(remaining, stay, 1'b1) : remaining;
    flags_n = flags_d & {FLAGS{remaining}};
    if (push) begin
      for (int i = 0; i < 8; i++) fields_n[N*i +: N] = pushed(fields_q[N*i +: N], stay, fields[i]);
      for (int i = 0; i < FLAGS; i++) flags_n[N*i +: N] = pushed(flags_n[N*i +: N], stay, first_flags[i]);
      fields_q <= fields_n;
    end
    flags <= flags_n;
  end

  assign master = decoded(valid, fields_q[7*N +: N], fields_q[6*N +: N]);
  assign id = decoded(valid, fields_q[5*N +: N], fields_q[4*N +: N]);
  assign target = decoded(valid, fields_q[3*N +: N], fields_q[2*N +: N]);
  assign tag = decoded(valid, fields_q[N +: N], fields_q[0 +: N]);
endmodule

// The tag of the bursts to stay behind. Without any, an unused tag, or else tag 0.
module crossbar_tagger #(parameter int N = 16) (
  input  logic [N-1:0]   stay_behind,
  input  logic [4*N-1:0] tags,
  input  logic [3:0]     used,
  input  logic [3:0]     barred,
  output logic [1:0]     tag,
  output logic           found
);
  wire [3:0] forced;
  wire [3:0] choices = |forced ? forced : ~(used | barred);
  crossbar_values #(.N(N)) their_tags (.entries(stay_behind), .field(tags), .values(forced));
  assign tag = choices[1] ? 2'd1 : choices[2] ? 2'd2 : choices[3] ? 2'd3 : 2'd0;
  assign found = (forced & (forced - 1'b1 | barred)) == 4'd0;
endmodule

// Which values a field has among some entries.
module crossbar_values #(parameter int N = 16) (
  input  logic [N-1:0]   entries,
  input  logic [4*N-1:0] field,
  output logic [3:0]     values
);
  wire [4*N-1:0] hits = field & {4{entries}};
  assign values = {|hits[3*N +: N], |hits[2*N +: N], |hits[N +: N], |hits[0 +: N]};
endmodule

// The value of a field in one entry.
module crossbar_value #(parameter int N = 16) (
  input  logic [N-1:0]   entry,
  input  logic [4*N-1:0] field,
  output logic [1:0]     value
);
  assign value = {|(entry & (field[3*N +: N] | field[2*N +: N])), |(entry & (field[3*N +: N] | field[N +: N]))};
endmodule

// For each value of a field, the oldest of some entries.
module crossbar_heads #(parameter int N = 16) (
  input  logic [N-1:0]   entries,
  input  logic [4*N-1:0] field,
  output logic [N-1:0]   heads
);
  wire [N-1:0] a = entries & field[0 +: N];
  wire [N-1:0] b = entries & field[N +: N];
  wire [N-1:0] c = entries & field[2*N +: N];
  wire [N-1:0] d = entries & field[3*N +: N];
  assign heads = a & -a | b & -b | c & -c | d & -d;
endmodule

// The OR of up to four words.
module crossbar_union #(parameter int WIDTH = 16, parameter int WAYS = 2) (
  input  logic [WIDTH*WAYS-1:0] each,
  output logic [WIDTH-1:0]      any
);
  wire [4*WIDTH-1:0] four = each;
  assign any = four[0 +: WIDTH] | four[WIDTH +: WIDTH] | four[2*WIDTH +: WIDTH] | four[3*WIDTH +: WIDTH];
endmodule

// Serves the least recently served of up to three. Round robin could starve one that can only go now and then.
module crossbar_arbiter #(parameter int WAYS = 2) (
  input  logic            clk,
  input  logic            rst,
  input  logic [WAYS-1:0] requests,
  input  logic            served,
  output logic [1:0]      winner
);
  logic [1:0] first_q, second_q, third_q;
  wire  [2:0] asks = requests;
  assign winner = asks[first_q] ? first_q : asks[second_q] ? second_q : third_q;

  always_ff @(posedge clk) begin
    if (rst) {first_q, second_q, third_q} <= {2'd0, 2'd1, 2'd2};
    else if (served && asks[first_q]) {first_q, second_q, third_q} <= {second_q, third_q, first_q};
    else if (served && asks[second_q]) {second_q, third_q} <= {third_q, second_q};
  end
endmodule

// Two words deep, with a registered ready.
module crossbar_fifo #(parameter int WIDTH = 8) (
  input  logic             clk,
  input  logic             rst,
  input  logic             in_valid,
  output logic             in_ready,
  input  logic [WIDTH-1:0] in,
  output logic             out_valid,
  input  logic             pop,
  output logic [WIDTH-1:0] out
);
  logic [WIDTH-1:0] spare_q;

  always_ff @(posedge clk) begin
    if (pop || !out_valid) begin
      out_valid <= in_valid || !in_ready;
      out <= in_ready ? in : spare_q;
      in_ready <= 1'b1;
    end else if (in_valid && in_ready) begin
      spare_q <= in;
      in_ready <= 1'b0;
    end
    if (rst) {out_valid, in_ready} <= 2'b01;
  end
endmodule

// Answers one read and one write at a time. Reads and atomics take turns on the read channel.
module crossbar_error_slave (
  input  logic       clk,
  input  logic       rst,
  input  logic       arvalid,
  output logic       arready,
  input  logic [1:0] arid,
  input  logic [3:0] arlen,
  input  logic       awvalid,
  output logic       awready,
  input  logic [1:0] awid,
  input  logic [3:0] awlen,
  input  logic       awatop,
  input  logic       wvalid,
  output logic       wready,
  input  logic       wlast,
  output logic       rvalid,
  input  logic       rready,
  output logic [1:0] rid,
  output logic       rlast,
  output logic       bvalid,
  output logic [1:0] bid
);
  logic [3:0] left_q;
  logic       read_was_last_q;
  wire        atomic_starts = awvalid && awready && awatop;

  assign awready = !wready && (!awatop || !rvalid && (read_was_last_q || !arvalid));
  assign arready = !rvalid && !atomic_starts;
  assign rlast = left_q == 4'd0;

  always_ff @(posedge clk) begin
    if (atomic_starts) begin
      {rvalid, read_was_last_q, rid, left_q} <= {2'b10, awid, awlen};
    end else if (arvalid && arready) begin
      {rvalid, read_was_last_q, rid, left_q} <= {2'b11, arid, arlen};
    end else if (rvalid && rready) begin
      rvalid <= !rlast;
      left_q <= left_q - 1'b1;
    end
    bvalid <= wvalid && wready && wlast;
    if (awvalid && awready) {wready, bid} <= {1'b1, awid};
    else if (wvalid && wlast) wready <= 1'b0;
    if (rst) {rvalid, wready, bvalid, read_was_last_q} <= '0;
  end
endmodule
