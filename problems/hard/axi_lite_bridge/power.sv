// Every slot is a row of latches that see and take only a real transfer, and a control flop is
// clocked only around its changes. That costs a gate on each input bit, and many clock gates.
module axi_lite_bridge (
  input  logic        clk,
  input  logic        rst,
  input  logic        awvalid,
  output logic        awready,
  input  logic [5:0]  awaddr,
  input  logic        wvalid,
  output logic        wready,
  input  logic [15:0] wdata,
  input  logic [1:0]  wstrb,
  output logic        bvalid,
  input  logic        bready,
  output logic [1:0]  bresp,
  input  logic        arvalid,
  output logic        arready,
  input  logic [5:0]  araddr,
  output logic        rvalid,
  input  logic        rready,
  output logic [15:0] rdata,
  output logic [1:0]  rresp,
  output logic [2:0]  psel,
  output logic        penable,
  output logic        pwrite,
  output logic [3:0]  paddr,
  output logic [15:0] pwdata,
  output logic [1:0]  pstrb,
  input  logic        pready,
  input  logic [15:0] prdata,
  input  logic        pslverr
);
  logic [17:0] offered;
  logic [3:0]  write_offset_l, read_offset_l;
  logic [2:0]  waited_q, waited_d;
  logic [1:0]  write_region_q, read_region_q, region, strobes, response;
  logic        busy_q, can_write, can_read, starting, writing, ending, wrote, read, good, active;
  logic        takes_aw, takes_w, takes_ar;

  assign takes_aw  = awvalid && awready;
  assign takes_w   = wvalid && wready;
  assign takes_ar  = arvalid && arready;
  assign can_write = !awready && !wready && !bvalid;
  assign can_read  = !arready && !rvalid;
  assign starting  = !busy_q && (can_write || can_read);
  assign writing   = starting ? can_write && !(can_read && pwrite) : pwrite;
  assign ending    = penable && (pready || waited_q == 3'b100);
  assign wrote     = writing && (ending || (can_write && &write_region_q));
  assign read      = !writing && (ending || (can_read && &read_region_q));
  assign response  = {!penable || !pready || pslverr, !penable};
  assign good      = penable && pready && !pslverr && !pwrite;
  assign active    = awvalid || wvalid || arvalid || bvalid || rvalid || starting || busy_q;
  assign offered   = {wdata, wstrb} & {18{takes_w}};

  assign region = pwrite ? write_region_q : read_region_q;
  assign paddr  = pwrite ? write_offset_l : read_offset_l;
  assign psel   = {3{busy_q}} & {region[1], region[0], region == '0};
  assign pstrb  = strobes & {2{pwrite}};

  // A shift register that runs through all eight values, from 000 to 100.
  assign waited_d = rst || pready ? 3'd0
                  : {waited_q[1:0], waited_q[2] ^ (waited_q[1] || !waited_q[0])};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic control_clk, write_clk, read_clk, aw_clk, ar_clk, b_clk, r_clk, bus_clk, kind_clk, wait_clk;

  assign control_clk = clk || !(rst || active);
  assign write_clk   = control_clk || !(rst || wrote || takes_aw || takes_w);
  assign read_clk    = control_clk || !(rst || read || takes_ar);
  assign aw_clk      = write_clk || !takes_aw;
  assign ar_clk      = read_clk || !arready;
  assign b_clk       = control_clk || !(rst || wrote || bvalid && bready);
  assign r_clk       = control_clk || !(rst || read || rvalid && rready);
  assign bus_clk     = control_clk || !(rst || starting || busy_q && !penable || ending);
  assign kind_clk    = bus_clk || !(rst || writing != pwrite);
  assign wait_clk    = control_clk || !(rst || (penable && (!pready || waited_q != '0)));

  always_ff @(posedge write_clk) begin
    awready <= rst || wrote || awready && !awvalid;
    wready  <= rst || wrote || wready && !wvalid;
  end

  // These are clocked only to change, or by a reset.
  always_ff @(posedge read_clk) arready <= rst || !arready;
  always_ff @(posedge b_clk) bvalid <= !rst && !bvalid;
  always_ff @(posedge r_clk) rvalid <= !rst && !rvalid;
  always_ff @(posedge kind_clk) pwrite <= !rst && !pwrite;

  always_ff @(posedge wait_clk) waited_q <= waited_d;

  always_ff @(posedge bus_clk) begin
    busy_q  <= !rst && !wrote && !read;
    penable <= !rst && busy_q && !penable;
  end

  // Clock gates depend on the regions, so these are flops, which settle while the clock is high.
  always_ff @(posedge aw_clk) write_region_q <= awaddr[5:4] & {2{takes_aw}};
  always_ff @(posedge ar_clk) read_region_q <= araddr[5:4] & {2{takes_ar}};

  always_latch if (!aw_clk) write_offset_l = awaddr[3:0] & {4{takes_aw}};
  always_latch if (!ar_clk) read_offset_l = araddr[3:0] & {4{takes_ar}};

  latch_word #(18) w (write_clk, takes_w, offered, {pwdata, strobes});
  latch_word #(2) b (b_clk, !bvalid, response, bresp);
  latch_word #(18) r (r_clk, !rvalid, {prdata & {16{good}}, response}, {rdata, rresp});
endmodule

// Latches that are open in the second half of a cycle in which `en` is high.
module latch_word #(
  parameter int W = 8
) (
  input  logic         clk,
  input  logic         en,
  input  logic [W-1:0] d,
  output logic [W-1:0] q
);
  logic open;

  assign open = !clk && en;
  always_latch if (open) q = d;
endmodule
