// Spends all the slack in latency on pipeline registers. The solver looks one discrepancy ahead, and each
// member of the pencil compares its own votes with the lead. The price is flops and duplicated arithmetic.
//
//  1. Input:  per lane, the erasure locator Gamma and Xi = Gamma * S mod x^r. The data goes to RAM 0.
//  2. Solver: two-sequence Berlekamp-Massey, giving a reduced basis of three rows
//             (Lambda, Omega0, Omega1). The one or two rows of least degree are queued in RAM 2.
//  3. Search: last beat to first, finds which member of the pencil A + c * B has a valid root at
//             each beat, and counts the roots of each member. Values and verdict go to RAM 1.
//  4. Output: Forney's formula for the chosen member. The last beat is re-encoded.
//
// Beat 0 is the point x = infinity, beat n-1 is x = 0, and beat i is x = alpha^-(n-1-i).
module reed_solomon_decoder #(
  parameter int M = 4,
  parameter int POLY = 19,
  parameter int R = 6
) (
  input  logic clk,
  input  logic rst,
  input  logic s_axis_tvalid,
  output logic s_axis_tready,
  input  logic [2 * M - 1:0] s_axis_tdata,
  input  logic s_axis_tlast,
  input  logic [5:0] s_axis_tuser,
  output logic m_axis_tvalid,
  input  logic m_axis_tready,
  output logic [2 * M - 1:0] m_axis_tdata,
  output logic m_axis_tlast,
  output logic [3:0] m_axis_tuser,
  output logic ram0_we,
  output logic [M + 1:0] ram0_waddr,
  output logic [2 * M:0] ram0_wdata,
  output logic ram0_re,
  output logic [M + 1:0] ram0_raddr,
  input  logic [2 * M:0] ram0_rdata,
  output logic ram1_we,
  output logic [M + 1:0] ram1_waddr,
  output logic [16 * M + 3:0] ram1_wdata,
  output logic ram1_re,
  output logic [M + 1:0] ram1_raddr,
  input  logic [16 * M + 3:0] ram1_rdata,
  output logic ram2_we,
  output logic [4:0] ram2_waddr,
  output logic [9 * M * (R + 2) - 1:0] ram2_wdata,
  output logic ram2_re,
  output logic [4:0] ram2_raddr,
  input  logic [9 * M * (R + 2) - 1:0] ram2_rdata
);

  localparam int Q  = 1 << M;
  localparam int E  = (2 * R + 1) / 3;   // most wrong beats
  localparam int EW = $clog2(E + 1);
  localparam int CW = $clog2(E);         // a count of E never needs storing
  localparam int RW = $clog2(R + 1);
  localparam int FW = $clog2(R + 2);     // saturating erasure count
  localparam int DW = FW + 1;            // signed row degree
  localparam int SW = RW + 1;
  localparam int AW = M + 2;
  localparam int BW = M + 1;             // a member of the pencil: {B alone, c}
  localparam int PW = R * M;
  localparam int GW = PW + M;
  localparam int LW = E * M;
  localparam int NW = LW + 2 * PW;       // a row: {Omega1, Omega0, Lambda[E:1]}
  localparam int W1 = 14 * M + 11;
  localparam int W2 = AW + 2 * FW + 2 * PW + 2 * R + 3 * RW + 5 + EW + 2 * NW;

  localparam [M-1:0] RED  = M'(POLY);
  localparam [M-1:0] ZERO = {M{1'b0}};
  localparam [M-1:0] ONE  = {{(M-1){1'b0}}, 1'b1};

  // ------------------------------------------------------------------
  // Field arithmetic
  // ------------------------------------------------------------------
  function automatic [Q*M-1:0] make_exp(input integer poly);
    reg [Q*M-1:0] t, u;
    integer i, b, v;
    begin
      t = 0;
      u = 1;
      v = 1;
      for (i = 0; i < Q; i = i + 1) begin
        for (b = 0; b < M; b = b + 1) begin
          if (((v >> b) & 1) != 0) t = t | (u << (i * M + b));
        end
        v = v << 1;
        if (v >= Q) v = v ^ poly;
      end
      make_exp = t;
    end
  endfunction

  // One plane of Q bits for each bit of the inverse. The inverse of 0 is 0.
  function automatic [Q*M-1:0] make_inv(input integer poly);
    reg [Q*M-1:0] t, u;
    integer i, b, v, w;
    begin
      t = 0;
      u = 1;
      v = 1;
      w = 1;
      for (i = 0; i < Q - 1; i = i + 1) begin
        for (b = 0; b < M; b = b + 1) begin
          if (((w >> b) & 1) != 0) t = t | (u << (b * Q + v));
        end
        v = v << 1;
        if (v >= Q) v = v ^ poly;
        if ((w & 1) != 0) w = w ^ poly;
        w = w >> 1;
      end
      make_inv = t;
    end
  endfunction

  localparam [Q*M-1:0] EXPT = make_exp(POLY);
  localparam [Q*M-1:0] INVT = make_inv(POLY);

  function automatic [M-1:0] gmul(input [M-1:0] a, input [M-1:0] b);
    reg [M-1:0] t, p;
    integer i;
    begin
      t = a;
      p = ZERO;
      for (i = 0; i < M; i = i + 1) begin
        p = p ^ (t & {M{b[i]}});
        t = {t[M-2:0], 1'b0} ^ (RED & {M{t[M-1]}});
      end
      gmul = p;
    end
  endfunction

  function automatic [M-1:0] ginv(input [M-1:0] a);
    reg [Q-1:0] plane;
    reg [M-1:0] t;
    integer i;
    begin
      t = ZERO;
      for (i = 0; i < M; i = i + 1) begin
        plane = INVT[i*Q +: Q];
        t[i] = plane[a];
      end
      ginv = t;
    end
  endfunction

  // alpha^(r-1)
  function automatic [M-1:0] last_root(input [RW-1:0] r);
    reg [M-1:0] t;
    integer i;
    begin
      t = ZERO;
      for (i = 2; i <= R; i = i + 1) t = t | (EXPT[(i-1)*M +: M] & {M{r == i[RW-1:0]}});
      last_root = t;
    end
  endfunction

  // p / (1 + x) mod x^R
  function automatic [PW-1:0] running_sum(input [PW-1:0] p);
    reg [PW-1:0] t;
    reg [M-1:0] s;
    integer i;
    begin
      t = p;
      s = ZERO;
      for (i = 0; i < R; i = i + 1) begin
        s = s ^ p[i*M +: M];
        t[i*M +: M] = s;
      end
      running_sum = t;
    end
  endfunction

  // x * row, where lam0 is the row's Lambda[0]
  function automatic [NW-1:0] times_x(input [NW-1:0] row, input lam0);
    reg [NW-1:0] t;
    begin
      t = row << M;
      t[0] = lam0;
      t[LW +: M] = ZERO;
      t[LW+PW +: M] = ZERO;
      times_x = t;
    end
  endfunction

  // The coefficient of a row's Omega that a one-hot `place` marks. The lanes' bits alternate.
  function automatic [M-1:0] pick(input [NW-1:0] row, input [2*R-1:0] place);
    integer i;
    pick = ZERO;
    for (i = 0; i < 2 * R; i = i + 1) pick = pick | (row[LW+i%2*PW+i/2*M +: M] & {M{place[i]}});
  endfunction

  // {slope, value} from the terms of a polynomial. The slope matters only where the value is 0.
  // At infinity only the top two terms are left, and par is the parity of the top one.
  function automatic [2*M-1:0] evaluate(input [GW-1:0] p, input at_inf, input par);
    reg [M-1:0] ev, od, val, slope;
    integer i;
    begin
      ev = ZERO;
      od = ZERO;
      for (i = 0; i <= R; i = i + 2) ev = ev ^ p[i*M +: M];
      for (i = 1; i <= R; i = i + 2) od = od ^ p[i*M +: M];
      val = (ev & {M{!(at_inf && par)}}) ^ (od & {M{!(at_inf && !par)}});
      slope = par ? ev : od;
      evaluate = {slope, val};
    end
  endfunction

  genvar gl, gj;

  // ------------------------------------------------------------------
  // 1. Input
  // ------------------------------------------------------------------
  logic [AW-1:0]   wp, rp;          // RAM 0 pointers
  logic [3:0]      wq, rq;          // RAM 2 pointers, two words to a block
  logic            in_first, in_whole;
  logic [RW-1:0]   in_r;
  logic [1:0]      in_el;           // erasures on the last beat
  logic [2*FW-1:0] in_f;            // erasures on the other beats
  logic [2*PW-1:0] in_xi;           // Xi[R-1:0]
  logic [2*PW-1:0] in_gam;          // Gamma[R:1]
  logic            k_run, k_done;

  wire [2*FW-1:0] in_f_n;
  wire [2*PW-1:0] in_xi_n, in_gam_n;

  wire [AW-1:0] wp_inc = wp + 1'b1;
  wire [AW-1:0] rp_inc = rp + 1'b1;
  wire [3:0]    wq_inc = wq + 1'b1;

  logic k_free, in_room, in_enable;
  wire k_load = in_whole && k_free;

  assign s_axis_tready = in_room && (!in_whole || k_free);
  wire take = s_axis_tvalid && s_axis_tready;

  // Both flags are worked out a cycle ahead. A gated clock spares `take` its fan-out.
  always_ff @(posedge clk) begin
    k_free  <= rst || !k_load && !k_run && wq_inc != rq && wq + 4'd2 != rq;
    in_room <= rst || (take ? wp + AW'(2) != rp : wp_inc != rp);
  end

  always_latch if (!clk) in_enable = take;
  wire in_clk = clk & in_enable;

  assign ram0_we    = take;
  assign ram0_waddr = wp;
  assign ram0_wdata = {1'b0, s_axis_tdata};

  generate
    for (gl = 0; gl < 2; gl = gl + 1) begin : g_in
      wire          er   = s_axis_tuser[gl];
      wire          grow = er && !s_axis_tlast;
      wire [M-1:0]  y    = s_axis_tdata[gl*M +: M] & {M{!er}};
      wire [FW-1:0] f    = in_f[gl*FW +: FW];
      wire [FW-1:0] f_up = f + {{(FW-1){1'b0}}, (grow && !(&f))};
      wire [PW-1:0] xs, gh;
      wire [PW-1:0] gs   = {gh[PW-M-1:0], ONE};
      wire [PW-1:0] pre  = running_sum(gs);

      assign in_f_n[gl*FW +: FW] = in_first ? {{(FW-1){1'b0}}, er} : f_up;

      for (gj = 0; gj < R; gj = gj + 1) begin : g_c
        localparam [M-1:0] AJ  = EXPT[gj*M +: M];
        localparam [M-1:0] AJ1 = EXPT[(gj+1)*M +: M];
        localparam int     P   = gl * PW + gj * M;

        assign xs[gj*M +: M] = gmul(in_xi[P +: M], AJ);
        assign gh[gj*M +: M] = gmul(in_gam[P +: M], AJ1);
        assign in_gam_n[P +: M] = (gh[gj*M +: M] ^ (gs[gj*M +: M] & {M{grow}})) & {M{!in_first}};

        if (gj == 0) begin : g_low
          assign in_xi_n[P +: M] = (xs[M-1:0] & {M{!in_first}}) ^ (y & {M{!s_axis_tlast}});
        end else begin : g_high
          wire         is_top = (in_r == RW'(gj + 1));
          wire         used   = !in_first && (gj < 2 || in_r > RW'(gj));
          wire [M-1:0] w      = s_axis_tlast ? (AJ & {M{is_top}}) : pre[gj*M +: M];
          assign in_xi_n[P +: M] =
              (xs[gj*M +: M] ^ (xs[(gj-1)*M +: M] & {M{grow}}) ^ gmul(y, w)) & {M{used}};
        end
      end
    end
  endgenerate

  always_ff @(posedge in_clk) begin
    in_xi  <= in_xi_n;
    in_gam <= in_gam_n;
    in_f   <= in_f_n;
    in_el  <= s_axis_tuser[1:0];
    if (in_first) in_r <= s_axis_tuser[2 +: RW];
  end

  always_ff @(posedge clk) begin
    if (rst) begin
      wp       <= '0;
      in_first <= 1'b1;
      in_whole <= 1'b0;
    end else begin
      if (take) begin
        wp       <= wp_inc;
        in_first <= s_axis_tlast;
      end
      in_whole <= (take && s_axis_tlast) || (in_whole && !k_free);
    end
  end

  // ------------------------------------------------------------------
  // 2. Solver: one check of one lane per cycle. A lane whose last symbol is erased has one
  //    check fewer, and goes second.
  // ------------------------------------------------------------------
  logic [NW-1:0]        k_main, k_bc, k_bo;   // main row; this lane's and the other lane's spare row
  logic signed [DW-1:0] k_d, k_dc, k_do;      // their degrees
  logic [M-1:0]         k_delta, k_ic, k_io;  // discrepancy; inverse discrepancies of the spare rows
  logic [M-1:0]         k_c;                  // k_ic * k_delta
  logic [2*R-1:0]       k_place, k_later;     // the next check and the one after, one-hot
  logic [SW-1:0]        k_left;
  logic                 k_last;
  logic [RW-1:0]        k_r;
  logic [1:0]           k_el;

  wire [RW-1:0] k_r0    = k_r - {{(RW-1){1'b0}}, k_el[0]};
  wire [RW-1:0] k_r1    = k_r - {{(RW-1){1'b0}}, k_el[1]};
  wire          k_more  = k_run && !k_last;

  logic k_lt_mc;   // k_d < k_dc
  wire k_lt_mo = (k_d < k_do);
  wire k_lt_co = (k_dc < k_do);
  wire k_eq_mc = (k_d == k_dc);
  wire k_eq_mo = (k_d == k_do);
  wire k_eq_co = (k_dc == k_do);

  wire          k_swap = (k_delta != ZERO) && k_lt_mc;
  wire [M-1:0]  k_pm   = pick(k_main, k_place);
  wire [M-1:0]  k_pb   = pick(k_bc, k_place);
  wire [M-1:0]  k_next = k_pm ^ gmul(k_c, k_pb);
  wire [DW-1:0] k_dpiv = k_swap ? k_d : k_dc;
  wire [NW-1:0] k_piv  = (times_x(k_main, 1'b1) & {NW{k_run && k_swap}})
                       | (times_x(k_bc, 1'b0) & {NW{k_run && !k_swap}});
  wire [NW-1:0] k_main_n;

  wire [FW-1:0] in_fa = in_el[0] ? in_f[FW +: FW] : in_f[0 +: FW];
  wire [FW-1:0] in_fb = in_el[0] ? in_f[0 +: FW] : in_f[FW +: FW];

  generate
    for (gj = 0; gj < E + 2 * R; gj = gj + 1) begin : g_upd
      if (gj == E || gj == E + R) begin : g_fixed
        assign k_main_n[gj*M +: M] = k_main[gj*M +: M];
      end else begin : g_mul
        assign k_main_n[gj*M +: M] = k_main[gj*M +: M] ^ gmul(k_c, k_bc[gj*M +: M]);
      end
    end
  endgenerate

  always_ff @(posedge clk) begin
    // The spare rows drain to zero between blocks.
    k_bo <= k_piv;
    k_bc <= k_bo;
    k_io <= (k_swap ? ginv(k_delta) : k_ic) & {M{k_run}};
    k_ic <= k_io;
    k_c  <= (gmul(k_pm, k_io) ^ gmul(k_pb, gmul(k_c, k_io))) & {M{k_more}};
    if (k_load) begin
      k_main  <= {in_xi, {LW{1'b0}}};
      k_delta <= in_el[0] ? in_xi[PW +: M] : in_xi[0 +: M];
      k_d     <= '0;
      k_lt_mc <= in_fa == '0;
      k_dc    <= {{FW{1'b0}}, 1'b1} - {1'b0, in_fa};
      k_do    <= {{FW{1'b0}}, 1'b1} - {1'b0, in_fb};
      k_place <= in_el[0] ? 1 : 2;
      k_later <= in_el[0] ? 8 : 4;
      k_left  <= {in_r, 1'b0};
      k_last  <= 1'b0;
      k_r     <= in_r;
      k_el    <= in_el;
    end else begin
      k_main  <= k_main_n;
      k_delta <= k_next & {M{k_more}};
      if (k_run) begin
        if (k_swap) k_d <= k_dc;
        k_lt_mc <= k_swap ? k_lt_co : k_lt_mo;
        k_dc <= k_do;
        k_do <= k_dpiv + 1'b1;
      end
      k_place <= k_later;
      k_later <= k_place << 2;
      k_left  <= k_left - 1'b1;
      k_last  <= k_left == (&k_el ? SW'(4) : ^k_el ? SW'(3) : SW'(2));
    end
    if (rst) begin
      k_run  <= 1'b0;
      k_done <= 1'b0;
      wq     <= '0;
    end else begin
      k_run  <= k_load || k_more;
      k_done <= k_run && k_last;
      if (k_done) wq <= wq_inc;
    end
  end

  // The rows of least degree
  wire k_mm = (k_lt_mc || k_eq_mc) && (k_lt_mo || k_eq_mo);
  wire k_mc = !k_lt_mc && (k_lt_co || k_eq_co);
  wire k_mo = !k_lt_mo && !k_lt_co;

  wire [EW-1:0] k_e = k_mm ? k_d[EW-1:0] : k_mo ? k_do[EW-1:0] : k_dc[EW-1:0];

  wire [NW-1:0] k_row_a = (k_main & {NW{k_mm}})
                        | (k_bc & {NW{!k_mm && k_mc && k_mo}});
  wire [NW-1:0] k_row_b = (k_bo & {NW{k_mo}})
                        | (k_bc & {NW{k_mc && !k_mo}});

  wire [2*R-1:0] k_mask;
  generate
    for (gj = 0; gj < R; gj = gj + 1) begin : g_mask
      assign k_mask[gj]     = (k_r0 > RW'(gj));
      assign k_mask[R + gj] = (k_r1 > RW'(gj));
    end
  endgenerate

  // A block's even word supplies the first three fields, and its odd word the rest.
  assign ram2_we    = k_load || k_done;
  assign ram2_waddr = {wq, k_done};
  assign ram2_wdata = {{(9*M*(R+2)-W2){1'b0}}, wp, in_f, in_gam,
                       k_mask, k_r1, k_r0, k_r, k_el, k_mm, k_mc, k_mo, k_e, k_row_b, k_row_a};

  wire [AW-1:0]   q_end;
  wire [2*FW-1:0] q_f;
  wire [2*PW-1:0] q_gam;
  wire [2*R-1:0]  q_mask;
  wire [RW-1:0]   q_r1, q_r0, q_r;
  wire [1:0]      q_el;
  wire            q_mm, q_mc, q_mo;
  wire [EW-1:0]   q_e;
  wire [NW-1:0]   q_b, q_a;

  assign {q_end, q_f, q_gam, q_mask, q_r1, q_r0, q_r, q_el, q_mm, q_mc, q_mo, q_e, q_b, q_a} =
      ram2_rdata[W2-1:0];

  // ------------------------------------------------------------------
  // 3. Search: slot s, from 0 to n-1, is beat n-1-s. It never stalls.
  // ------------------------------------------------------------------
  logic            c_pre;           // the slot before slot 0
  logic            c_s0, c_s1;      // slots 0 and 1
  logic            c_run;           // slots 1 to n-2
  logic            c_fin;           // slot n-2
  logic            c_inf;           // slot n-1
  logic [M:0]      c_left;
  logic [AW-1:0]   c_end;
  logic [2*FW-1:0] c_f;
  logic [EW-1:0]   c_e;
  logic [NW-1:0]   c_a, c_b;
  logic            c_a0;
  logic [2*PW-1:0] c_g;
  logic [1:0]      c_g0;

  wire c_cont  = c_s0 || (c_run && !c_fin);
  wire c_start = ((rq != wq) || k_done) && !c_pre && !c_cont;

  assign ram2_re    = c_start || c_pre;
  assign ram2_raddr = {rq, c_pre};

  wire [NW-1:0]   c_a_n, c_b_n;
  wire [2*PW-1:0] c_g_n;
  wire [1:0]      c_g0_n, c_er, c_over;
  wire [2*M-1:0]  c_oa, c_ob, c_oad, c_obd, c_gv;

  wire c_a0_n = (c_s0 && q_mm) || (c_a0 && c_run && (!c_fin || c_e <= EW'(1)));

  generate
    for (gj = 0; gj < E; gj = gj + 1) begin : g_lam
      localparam [M-1:0] STEP = EXPT[(Q-2-gj)*M +: M];
      wire keep = c_run && (!c_fin || {1'b0, c_e} <= (EW+1)'(gj + 2));
      assign c_a_n[gj*M +: M] =
          gmul((q_a[gj*M +: M] & {M{c_s0}}) | (c_a[gj*M +: M] & {M{keep}}), STEP);
      assign c_b_n[gj*M +: M] =
          gmul((q_b[gj*M +: M] & {M{c_s0}}) | (c_b[gj*M +: M] & {M{keep}}), STEP);
    end

    for (gl = 0; gl < 2; gl = gl + 1) begin : g_lane
      wire [FW-1:0] f    = c_f[gl*FW +: FW];
      wire [DW-1:0] span = {1'b0, f} + {{(DW-EW){1'b0}}, c_e};
      wire [RW-1:0] rl   = (gl == 0) ? q_r0 : q_r1;
      logic         opar;

      always_ff @(posedge clk) if (c_s0) opar <= !(q_e[0] ^ f[0]);

      assign c_over[gl] = (span > {{(DW-RW){1'b0}}, rl});
      assign c_g0_n[gl] = c_pre || (c_g0[gl] && (c_s0 || (c_run && (!c_fin || f <= FW'(1)))));

      for (gj = 0; gj < R; gj = gj + 1) begin : g_c
        localparam [M-1:0] OSTEP = EXPT[(Q-1-gj)*M +: M];
        localparam [M-1:0] GSTEP = EXPT[(Q-2-gj)*M +: M];
        localparam int     PG    = gl * PW + gj * M;
        localparam int     PO    = LW + PG;

        logic near_top;
        always_ff @(posedge clk) if (c_s0) near_top <= DW'(f) + DW'(q_e) <= DW'(gj + 2);

        wire ld    = c_s0 && q_mask[gl*R + gj];
        wire okeep = c_run && (!c_fin || near_top);
        wire gkeep = c_s0 || (c_run && (!c_fin || {1'b0, f} <= DW'(gj + 2)));

        assign c_a_n[PO +: M] =
            gmul((q_a[PO +: M] & {M{ld}}) | (c_a[PO +: M] & {M{okeep}}), OSTEP);
        if (gj == 0) begin : g_low
          assign c_b_n[PO +: M] = ZERO;
        end else begin : g_high
          assign c_b_n[PO +: M] =
              gmul((q_b[PO +: M] & {M{ld}}) | (c_b[PO +: M] & {M{okeep}}), OSTEP);
        end
        assign c_g_n[PG +: M] =
            (q_gam[PG +: M] & {M{c_pre}}) | (gmul(c_g[PG +: M], GSTEP) & {M{gkeep}});
      end

      wire [2*M-1:0] va = evaluate({ZERO, c_a[LW+gl*PW +: PW]}, c_inf, opar);
      wire [2*M-1:0] vb = evaluate({ZERO, c_b[LW+gl*PW +: PW]}, c_inf, opar);
      wire [2*M-1:0] vg = evaluate({c_g[gl*PW +: PW], {(M-1){1'b0}}, c_g0[gl]}, c_inf, f[0]);
      wire           er = (vg[M-1:0] == ZERO);

      assign c_oa[gl*M +: M]  = va[M-1:0];
      assign c_ob[gl*M +: M]  = vb[M-1:0];
      assign c_oad[gl*M +: M] = va[M +: M];
      assign c_obd[gl*M +: M] = vb[M +: M];
      assign c_er[gl]         = er;
      assign c_gv[gl*M +: M]  = vg[M-1:0] | (vg[M +: M] & {M{er}});
    end
  endgenerate

  wire [2*M-1:0] c_la = evaluate({{(PW-LW){1'b0}}, c_a[LW-1:0], {(M-1){1'b0}}, c_a0}, c_inf, c_e[0]);
  wire [2*M-1:0] c_lb = evaluate({{(PW-LW){1'b0}}, c_b[LW-1:0], ZERO}, c_inf, c_e[0]);

  logic           p_valid, p_fin, p_pen;
  logic [1:0]     p_er;
  logic [M-1:0]   p_la, p_lb, p_lad, p_lbd, p_oad, p_obd, p_wa, p_wb;
  logic [2*M-1:0] p_oa, p_ob, p_g;
  logic [AW-1:0]  p_addr;           // RAM 1 addresses run one above those of RAM 0

  wire [AW-1:0] p_addr_src = c_s1 ? c_end : p_addr;

  always_ff @(posedge clk) begin
    c_a  <= c_a_n;
    c_b  <= c_b_n;
    c_a0 <= c_a0_n;
    c_g  <= c_g_n;
    c_g0 <= c_g0_n;
    if (c_pre) begin
      c_f    <= q_f;
      c_left <= q_end[M:0] - c_end[M:0];
    end else if (c_cont) begin
      c_left <= c_left - 1'b1;
    end
    if (c_s0) c_e <= q_e;

    p_la  <= c_la[M-1:0];
    p_lb  <= c_lb[M-1:0];
    p_lad <= c_la[M +: M];
    p_lbd <= c_lb[M +: M];
    p_oa  <= c_oa;
    p_ob  <= c_ob;
    p_oad <= (c_oad[0 +: M] & {M{c_er[0]}}) | (c_oad[M +: M] & {M{c_er[1]}});
    p_obd <= (c_obd[0 +: M] & {M{c_er[0]}}) | (c_obd[M +: M] & {M{c_er[1]}});
    p_wa  <= c_er[0] ? c_oa[0 +: M] : c_oa[M +: M];
    p_wb  <= c_er[0] ? c_ob[0 +: M] : c_ob[M +: M];
    p_g   <= c_gv;
    p_er  <= c_er;
    p_pen <= c_s1;
    if (c_s1 || p_valid) p_addr <= p_addr_src - 1'b1;

    if (rst) begin
      rq      <= '0;
      c_end   <= '0;
      c_pre   <= 1'b0;
      c_s0    <= 1'b0;
      c_s1    <= 1'b0;
      c_run   <= 1'b0;
      c_fin   <= 1'b0;
      c_inf   <= 1'b0;
      p_valid <= 1'b0;
      p_fin   <= 1'b0;
    end else begin
      if (c_pre) begin
        rq    <= rq + 1'b1;
        c_end <= q_end;
      end
      c_pre   <= c_start;
      c_s0    <= c_pre;
      c_s1    <= c_s0;
      c_run   <= c_cont;
      c_fin   <= c_cont && (c_left == BW'(3));
      c_inf   <= c_fin;
      p_valid <= c_run || c_inf;
      p_fin   <= c_inf;
    end
  end

  // Which members have a valid root here: every one, exactly one, or none. Where a lane is
  // erased, that lane's Omega must vanish too.
  logic                h_hit, h_every, h_fin;
  logic [BW-1:0]       h_bin, h_best;
  logic [(Q+1)*CW-1:0] h_counts;
  logic [EW-1:0]       h_max, h_below, h_tot, h_e;
  logic [3:0]          h_high;   // h_bin's top bits, decoded
  logic [Q/4-1:0]      h_low;
  logic                h_multi, h_fail, h_pencil;
  logic [RW-1:0]       h_r;

  wire          p_lz    = (p_la == ZERO) && (p_lb == ZERO);
  wire          p_wz    = (p_wa == ZERO) && (p_wb == ZERO);
  wire          p_clean = (p_er == 2'b00);
  wire          p_both  = (p_er == 2'b11);
  wire          p_dep   = (gmul(p_la, p_wb) == gmul(p_lb, p_wa));
  wire          p_every = !p_both && p_lz && (p_clean || p_wz);
  wire          p_hit   = h_pencil && !p_both && !p_every && (p_clean || p_dep);
  wire [M-1:0]  p_ratio = p_lz ? gmul(p_wa, ginv(p_wb)) : gmul(p_la, ginv(p_lb));
  wire [BW-1:0] p_bin   = {p_lb == ZERO && (p_la != ZERO || p_wb == ZERO), p_ratio};
  wire [M-1:0]  p_gi0   = ginv(p_g[0 +: M]);
  wire [M-1:0]  p_gi1   = ginv(p_g[M +: M]);

  // The last beat, x = 0, follows from the shape of the basis: both spare rows vanish there,
  // and only the second of them passes the next check of a lane that is erased there.
  wire z_pencil = (q_mm && q_mc) || (q_mm && q_mo) || (q_mc && q_mo);
  wire z_clean  = (q_el == 2'b00);
  wire z_root   = z_clean || ((^q_el) && q_mo);
  wire z_every  = z_root && !q_mm && (z_clean || !z_pencil);
  wire z_hit    = z_root && z_pencil && !z_every;

  wire [Q:0]          h_sel;
  wire [(Q+1)*CW-1:0] h_counts_n;
  wire [Q:0]          h_at_max, h_next_to_max;

  generate
    for (gj = 0; gj < Q; gj = gj + 1) begin : g_bin
      assign h_sel[gj] = h_hit && h_high[gj / (Q / 4)] && h_low[gj % (Q / 4)];
      assign h_counts_n[gj*CW +: CW] =
          c_s1 ? {CW{1'b0}} : h_sel[gj] ? h_counts[gj*CW +: CW] + 1'b1 : h_counts[gj*CW +: CW];
    end
    for (gj = 0; gj <= Q; gj = gj + 1) begin : g_rank
      assign h_at_max[gj]      = EW'(h_counts[gj*CW +: CW]) == h_max;
      assign h_next_to_max[gj] = EW'(h_counts[gj*CW +: CW]) == h_below;
    end
  endgenerate

  assign h_sel[Q] = h_hit && h_bin[M];
  assign h_counts_n[Q*CW +: CW] =
      c_s1 ? {{(CW-1){1'b0}}, z_hit} : h_sel[Q] ? h_counts[Q*CW +: CW] + 1'b1 : h_counts[Q*CW +: CW];

  wire          h_up      = |(h_sel & h_at_max);
  wire          h_level   = |(h_sel & h_next_to_max);
  wire          h_inc     = h_up || h_every;
  wire [EW-1:0] h_tot1    = h_tot + 1'b1;
  wire [BW-1:0] h_best_n  = h_up ? h_bin : h_best;
  wire          h_multi_n = !h_up && (h_multi || h_level);
  wire          h_if_up   = !h_fail && h_tot1 == h_e;
  wire          h_if_not  = h_every ? h_if_up : !h_fail && h_tot == h_e;
  wire [3:0]    h_verdict = h_up ? (h_if_up ? 4'(h_e) : 4'd8)
                          : !h_if_not ? 4'd8 : h_multi || h_level ? 4'd9 : 4'(h_e);

  always_ff @(posedge clk) begin
    h_hit    <= p_valid && p_hit;
    h_every  <= p_valid && p_every;
    h_fin    <= p_fin && !rst;
    h_bin    <= p_bin;
    h_high   <= 4'(!p_bin[M]) << p_bin[M-1 -: 2];
    h_low    <= (Q/4)'(1) << p_bin[M-3:0];
    h_counts <= h_counts_n;
    if (c_s1) begin
      h_max    <= {{(EW-1){1'b0}}, z_hit};
      h_below  <= {EW{!z_hit}};
      h_tot    <= {{(EW-1){1'b0}}, z_root && (z_pencil || !q_mm)};
      h_best   <= {z_pencil, {(M-1){1'b0}}, !z_pencil};   // a single row is A + B, the other being 0
      h_multi  <= 1'b0;
      h_e      <= c_e;
      h_r      <= q_r;
      h_pencil <= z_pencil;
      h_fail   <= (q_mm && q_mc && q_mo) || (|c_over);
    end else begin
      if (h_up) {h_max, h_below} <= {h_max + 1'b1, h_max};
      if (h_inc) h_tot <= h_tot1;
      h_best  <= h_best_n;
      h_multi <= h_multi_n;
    end
  end

  // A block's verdict takes the word of the previous block's last beat.
  wire [3:0] h_aux = h_fin ? h_verdict : 4'(h_r);

  assign ram1_we    = p_valid || h_fin;
  assign ram1_waddr = p_addr;
  assign ram1_wdata = {{(16*M+4-W1){1'b0}}, h_best_n, h_aux, p_pen, p_every, p_hit, p_er, p_bin,
                       p_gi1, p_gi0, p_obd, p_oad, p_ob, p_oa, p_lbd, p_lad, p_lb, p_la};

  wire [BW-1:0]  r_best, r_bin;
  wire [3:0]     r_aux;
  wire           r_pen, r_every, r_hit;
  wire [1:0]     r_er;
  wire [2*M-1:0] r_gi, r_ob, r_oa;
  wire [M-1:0]   r_obd, r_oad, r_lbd, r_lad, r_lb, r_la;

  assign {r_best, r_aux, r_pen, r_every, r_hit, r_er, r_bin,
          r_gi, r_obd, r_oad, r_ob, r_oa, r_lbd, r_lad, r_lb, r_la} = ram1_rdata[W1-1:0];

  // ------------------------------------------------------------------
  // 4. Output
  // ------------------------------------------------------------------
  logic           v_wait;           // the next verdict is not known yet
  logic           v_fetch;          // the next verdict is in ram1_rdata
  logic [M:0]     v_count;          // verdicts waiting in RAM 1
  logic [BW-1:0]  v_best;
  logic [3:0]     v_stat;
  logic           r_valid, r_last;
  logic           o_valid, o_last, o_first;
  logic [3:0]     o_stat;
  logic [M-1:0]   o_l, o_step;
  logic [2*M-1:0] o_n, o_gi, o_y, o_acc;

  wire adv      = !o_valid || m_axis_tready;
  wire issue    = adv && !v_wait;
  wire r_body   = r_valid && !r_last;
  wire to_last  = r_body && r_pen;
  wire v_want   = v_wait || (adv && to_last);
  wire v_some   = (v_count != {BW{1'b0}});
  wire v_pop    = v_want && v_some;
  wire v_bypass = v_want && !v_some && h_fin;
  wire v_push   = h_fin && !v_bypass;

  assign ram0_re    = issue;
  assign ram0_raddr = rp;
  assign ram1_re    = issue;
  assign ram1_raddr = rp_inc;

  wire         v_use_a = !v_best[M];
  wire [M-1:0] v_c     = {v_best[M-1:1], v_best[0] | v_best[M]};
  wire         r_root  = r_every || (r_hit && (r_bin == v_best));
  wire         r_fix   = !r_last && !v_stat[3];
  wire [M-1:0] r_ua    = r_root ? r_lad : r_la;
  wire [M-1:0] r_ub    = r_root ? r_lbd : r_lb;
  wire [M-1:0] o_l_n   = (r_ua & {M{v_use_a}}) ^ gmul(v_c, r_ub);
  wire [M-1:0] o_li    = ginv(o_l);

  wire [2*M-1:0] o_n_n, o_gi_n, o_y_n, o_fixed, o_acc_n;

  generate
    for (gl = 0; gl < 2; gl = gl + 1) begin : g_out
      wire         twice = r_root && r_er[gl];
      wire [M-1:0] na    = twice ? r_oad : r_oa[gl*M +: M];
      wire [M-1:0] nb    = twice ? r_obd : r_ob[gl*M +: M];
      wire [M-1:0] ng    = gmul(o_gi[gl*M +: M], o_n[gl*M +: M]);
      wire [M-1:0] fixed = o_y[gl*M +: M] ^ gmul(o_li, ng);

      assign o_n_n[gl*M +: M]   = (na & {M{v_use_a}}) ^ gmul(v_c, nb);
      assign o_gi_n[gl*M +: M]  = r_gi[gl*M +: M] & {M{r_fix && (r_root || r_er[gl])}};
      assign o_y_n[gl*M +: M]   = ram0_rdata[gl*M +: M] & {M{!(r_fix && r_er[gl])}};
      assign o_fixed[gl*M +: M] = fixed;
      assign o_acc_n[gl*M +: M] = (gmul(o_step, o_acc[gl*M +: M]) ^ fixed) & {M{!o_first}};
    end
  endgenerate

  always_ff @(posedge clk) begin
    if (v_bypass) begin
      v_best <= h_best_n;
      v_stat <= h_verdict;
    end else if (v_fetch) begin
      v_best <= r_best;
      v_stat <= r_aux;
    end

    if (adv) r_last <= to_last;
    if (adv && r_valid) begin
      o_last <= r_last;
      o_y    <= o_y_n;
      o_gi   <= o_gi_n;
    end
    if (adv && r_body) begin
      o_l    <= o_l_n;
      o_n    <= o_n_n;
      o_stat <= v_stat;
      o_step <= last_root(r_aux[RW-1:0]);
    end
    if (o_valid && m_axis_tready) o_acc <= o_acc_n;

    if (rst) begin
      rp      <= '0;
      v_wait  <= 1'b1;
      v_fetch <= 1'b0;
      v_count <= '0;
      r_valid <= 1'b0;
      o_valid <= 1'b0;
      o_first <= 1'b1;
    end else begin
      if (issue) rp <= rp_inc;
      v_wait  <= v_want && !v_some && !h_fin;
      v_fetch <= v_pop;
      if (v_push != v_pop) v_count <= v_count + {{M{!h_fin}}, 1'b1};
      if (adv) begin
        r_valid <= !v_wait;
        o_valid <= r_valid;
      end
      if (o_valid && m_axis_tready) o_first <= o_last;
    end
  end

  assign m_axis_tvalid = o_valid;
  assign m_axis_tlast  = o_last;
  assign m_axis_tuser  = o_stat;
  assign m_axis_tdata  = (o_last && !o_stat[3]) ? o_acc : o_fixed;

endmodule
