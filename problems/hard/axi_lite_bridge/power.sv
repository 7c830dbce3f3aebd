// Every slot is a row of latches that see and take only a real transfer, and nothing is clocked
// while nothing happens. That costs a gate on each input bit, and two clock gates.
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
  logic [5:0]  write_address, read_address;
  logic [2:0]  waited_q, waited_d;
  logic [1:0]  strobes, region, response;
  logic [7:0]  control_d;
  logic        busy_q, can_write, can_read, starting, writing, ending, wrote, read;

  assign can_write = !awready && !wready && !bvalid;
  assign can_read  = !arready && !rvalid;
  assign starting  = !busy_q && (can_write || can_read);
  assign writing   = starting ? can_write && !(can_read && pwrite) : pwrite;
  assign ending    = penable && (pready || waited_q == 3'b100);
  assign wrote     = writing && (ending || (can_write && &write_address[5:4]));
  assign read      = !writing && (ending || (can_read && &read_address[5:4]));
  assign response  = {!penable || !pready || pslverr, !penable};

  assign {region, paddr} = pwrite ? write_address : read_address;
  assign psel            = {3{busy_q}} & {region[1], region[0], region == '0};
  assign pstrb           = strobes & {2{pwrite}};

  // A shift register that runs through all eight values, from 000 to 100.
  assign waited_d = rst || pready ? 3'd0
                  : {waited_q[1:0], waited_q[2] ^ (waited_q[1] || !waited_q[0])};

  assign control_d = rst ? 8'b111_00_000 : {
    wrote || awready && !awvalid,
    wrote || wready && !wvalid,
    read || arready && !arvalid,
    wrote || bvalid && !bready,
    read || rvalid && !rready,
    (can_write || can_read) && !wrote && !read,
    busy_q && !ending,
    writing
  };

  logic control_clk, wait_clk, active, good, captures;

  assign captures = !writing && (penable ? pready || waited_q == 3'b100 : starting);
  assign good     = penable && pready && !pslverr && !pwrite;

  logic [17:0] offered;
  logic        finishing;

  assign offered   = {wdata, wstrb} & {18{wvalid}};
  assign finishing = starting || penable;

  latch_word #(6) aw (control_clk, awready && awvalid, awaddr & {6{awvalid}}, write_address);
  latch_word #(18) w (control_clk, wready && wvalid, offered, {pwdata, strobes});
  latch_word #(6) ar (control_clk, arready && arvalid, araddr & {6{arvalid}}, read_address);
  latch_word #(2) b (control_clk, writing && finishing, response, bresp);
  latch_word #(2) r (control_clk, !writing && finishing, response, rresp);
  latch_word #(16) r_data (control_clk, captures, prdata & {16{good}}, rdata);

  assign active = awvalid || wvalid || arvalid || bvalid || rvalid || starting || busy_q;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  assign control_clk = clk || !(rst || active);
  assign wait_clk    = control_clk || !(rst || (penable && (!pready || waited_q != '0)));

  always_ff @(posedge control_clk)
    {awready, wready, arready, bvalid, rvalid, busy_q, penable, pwrite} <= control_d;
  always_ff @(posedge wait_clk) waited_q <= waited_d;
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
